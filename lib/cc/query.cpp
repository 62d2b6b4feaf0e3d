#include "cc/query.hpp"

#include <algorithm>

#include "base/spelling.hpp"
#include "base/text.hpp"
#include "fabric/names.hpp"

namespace weft::cc {
namespace {

class DeviceQuery {
public:
    DeviceQuery(Agents& agents, const fabric::Fabric& fabric, const Query& query)
        : agents_(agents),
          query_(query),
          end_port_(fabric[fabric.end_port_of(query.port)].guid),
          number_(fabric[query.port].number.value()),
          port_count_(fabric.node_of(query.port).port_count) {}

    Task<Result<Reading>> read() {
        switch (query_.operation) {
            case Operation::class_port_info: return single<wire::ClassPortInfo>();
            case Operation::info: return single<wire::CongestionInfo>();
            case Operation::key_info: return key_info();
            case Operation::log: return log();
            case Operation::switch_setting: return single<wire::SwitchCongestionSetting>();
            case Operation::switch_port_setting: return port_elements();
            case Operation::host_setting: return single<wire::HostCongestionSetting>();
            case Operation::table: return table();
            case Operation::timestamp: break;
        }
        return single<wire::CongestionTimestamp>();
    }

    template <class Attribute>
    Task<Result<Attribute>> get(std::uint32_t modifier = 0) {
        return agents_.get<Attribute>(end_port_, modifier, query_.key);
    }

private:
    template <class Attribute>
    Task<Result<Reading>> single() {
        const Result<Attribute> attribute = co_await get<Attribute>();
        if (!attribute) co_return fail(attribute.error());
        co_return Reading{*attribute};
    }

    Task<Result<Reading>> key_info() {
        const Result<wire::CongestionKeyInfo> info = co_await get<wire::CongestionKeyInfo>();
        if (!info) co_return fail(info.error());
        KeyReading reading{*info, info->key != 0 && info->key == agents_.key() && query_.key != info->key};
        if (reading.hides_key) reading.info.key = 0;
        co_return Reading{reading};
    }

    Task<Result<Reading>> log() {
        const wire::Mad request = wire::congestion_request(wire::Method::get, wire::SwitchCongestionLog::id);
        const Result<wire::Mad> answer = co_await agents_.ask(end_port_, request, query_.key);
        if (!answer) co_return fail(answer.error());
        const auto log = answer->payload<wire::SwitchCongestionLog>();
        if (log.type == wire::CongestionLogType::of_switch) co_return Reading{log};
        if (log.type == wire::CongestionLogType::of_host)
            co_return Reading{answer->payload<wire::HostCongestionLog>()};
        co_return fail(ErrorCode::refused,
                       "its log has the unknown type {}, where 1 is a switch's and 2 a CA's",
                       static_cast<unsigned>(log.type));
    }

    Task<Result<Reading>> port_elements() {
        PortElements elements;
        Result<wire::SwitchPortCongestionBlock> block;
        for (unsigned number = number_; number <= (number_ == 0 ? port_count_ : number_); ++number) {
            const unsigned place = number % query_.ports_per_block;
            if (number == number_ || place == 0)
                block = co_await get<wire::SwitchPortCongestionBlock>(number / query_.ports_per_block);
            if (!block) co_return fail(block.error());
            elements[PortNumber{number}] = block->elements.at(place);
        }
        co_return Reading{std::move(elements)};
    }

    Task<Result<Reading>> table() {
        WholeTable whole;
        for (std::uint32_t number = 0; whole.entries.size() <= whole.limit; ++number) {
            const Result<wire::CongestionTableBlock> block = co_await get<wire::CongestionTableBlock>(number);
            if (!block) co_return fail(block.error());
            if (number == 0) whole.limit = block->limit;
            whole.entries.insert(whole.entries.end(), block->entries.begin(), block->entries.end());
        }
        whole.entries.resize(whole.limit == 0 ? 0 : whole.limit + 1U);
        co_return Reading{std::move(whole)};
    }

    Agents& agents_;
    Query query_;
    Guid end_port_;
    unsigned number_;
    unsigned port_count_;
};

}  // namespace

std::string_view to_string(Operation operation) {
    return operation_names.at(static_cast<std::size_t>(operation)).name;
}

Result<Operation> parse_operation(std::string_view text) {
    std::vector<std::string_view> names;
    for (const auto& [name, alias] : operation_names) {
        if (to_lower(text) == to_lower(name) || to_lower(text) == to_lower(alias))
            return static_cast<Operation>(names.size());
        names.push_back(name);
    }
    return fail(ErrorCode::invalid_argument, "there is no operation {}; {}", in_quotes(text),
                suggest(text, names));
}

Task<Result<Reading>> read(Agents& agents, Query query) {
    const fabric::Fabric& fabric = *agents.snapshot()->fabric;
    const std::string device = node_label(fabric.node_of(query.port));
    const std::string_view what = to_string(query.operation);
    const bool is_for_switches =
        query.operation == Operation::switch_setting || query.operation == Operation::switch_port_setting;
    if (is_for_switches && !fabric.node_of(query.port).is_switch())
        co_return fail(ErrorCode::invalid_argument, "{} is not a switch, and only a switch has {}", device,
                       what);

    DeviceQuery interview{agents, fabric, query};
    Result<Reading> reading = co_await interview.read();
    if (reading) co_return reading;
    const Error error = reading.error();
    if (error.code == ErrorCode::timeout) {
        co_return fail(error.code,
                       "{} does not answer; it may have no congestion control agent, or another CC_Key",
                       device);
    }
    if (error.code != ErrorCode::unsupported)
        co_return fail(error.code, "cannot read {} of {}: {}", what, device, error.message);
    const Result<wire::CongestionInfo> info = co_await interview.get<wire::CongestionInfo>();
    co_return fail(error.code, "{} has no {}", device, info ? what : "congestion control agent");
}

}  // namespace weft::cc
