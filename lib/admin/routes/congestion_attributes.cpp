// The attributes of congestion control, straight from a device.
#include "admin/describe.hpp"
#include "admin/routes/families.hpp"
#include "api/congestion.hpp"
#include "base/text.hpp"
#include "cc/controller.hpp"
#include "fabric/names.hpp"

namespace weft::admin {
namespace {

using api::Json;

Json describe_bits(const auto& bits) {
    Json numbers = Json::array();
    for (std::size_t number = 0; number < bits.size(); ++number) {
        if (bits[number]) numbers.push(number);
    }
    return numbers;
}

std::string in_hex(std::uint64_t value, int digits) {
    return fmt::format("0x{:0{}x}", value, digits);
}

// The fields have the names of the specification, as ibccquery's do.
struct DescribeReading {
    const fabric::Fabric& fabric;

    Json owner_of(Lid lid) const { return api::to_json(describe_port(fabric, fabric.find_end_port(lid))); }

    Json operator()(const wire::ClassPortInfo& info) const {
        return Json::object({{"base_version", info.base_version},
                             {"class_version", info.class_version},
                             {"capability_mask", in_hex(info.capabilities, 4)},
                             {"capability_mask2", in_hex(info.capabilities2, 8)},
                             {"resp_time_value", info.response_time},
                             {"redirect_gid", to_string(info.redirect_route.gid)},
                             {"redirect_tc", info.redirect_route.traffic_class},
                             {"redirect_sl", info.redirect_service_level},
                             {"redirect_fl", info.redirect_route.flow_label},
                             {"redirect_lid", info.redirect_lid},
                             {"redirect_pkey", info.redirect_pkey},
                             {"redirect_qp", info.redirect_queue_pair},
                             {"redirect_qkey", in_hex(info.redirect_qkey, 8)},
                             {"trap_gid", to_string(info.traps.route.gid)},
                             {"trap_tc", info.traps.route.traffic_class},
                             {"trap_sl", info.traps.service_level},
                             {"trap_fl", info.traps.route.flow_label},
                             {"trap_lid", info.traps.lid},
                             {"trap_pkey", info.traps.pkey},
                             {"trap_hl", info.traps.hop_limit},
                             {"trap_qp", info.traps.queue_pair},
                             {"trap_qkey", in_hex(info.traps.qkey, 8)}});
    }

    Json operator()(const wire::CongestionInfo& info) const {
        return Json::object(
            {{"congestion_info", in_hex(info.capabilities, 4)}, {"control_table_cap", info.table_blocks}});
    }

    Json operator()(const cc::KeyReading& reading) const {
        return Json::object({{"cc_key", reading.hides_key ? Json() : Json(in_hex(reading.info.key, 16))},
                             {"cc_key_protect_bit", reading.info.is_protected},
                             {"cc_key_lease_period", reading.info.lease_seconds},
                             {"cc_key_violations", reading.info.violations}});
    }

    Json operator()(const wire::SwitchCongestionLog& log) const {
        Json entries = Json::array();
        for (const wire::SwitchCongestionLog::Entry& entry : log.entries) {
            if (entry == wire::SwitchCongestionLog::Entry{}) continue;
            entries.push(Json::object({{"slid", entry.source},
                                       {"source", owner_of(entry.source)},
                                       {"dlid", entry.destination},
                                       {"destination", owner_of(entry.destination)},
                                       {"sl", entry.service_level},
                                       {"timestamp", entry.time}}));
        }
        return Json::object({{"log_type", static_cast<unsigned>(log.type)},
                             {"congestion_flags", in_hex(log.flags, 2)},
                             {"log_events_counter", log.events},
                             {"current_timestamp", log.time},
                             {"port_map", describe_bits(log.ports)},
                             {"entries", entries}});
    }

    Json operator()(const wire::HostCongestionLog& log) const {
        Json entries = Json::array();
        for (const wire::HostCongestionLog::Entry& entry : log.entries) {
            if (entry == wire::HostCongestionLog::Entry{}) continue;
            entries.push(Json::object({{"local_lid", entry.local},
                                       {"local_qp", entry.local_queue_pair},
                                       {"remote_lid", entry.remote},
                                       {"remote", owner_of(entry.remote)},
                                       {"remote_qp", entry.remote_queue_pair},
                                       {"sl", entry.service_level},
                                       {"service_type", entry.service_type},
                                       {"timestamp", entry.time}}));
        }
        return Json::object({{"log_type", static_cast<unsigned>(log.type)},
                             {"congestion_flags", in_hex(log.flags, 2)},
                             {"threshold_event_counter", log.events},
                             {"threshold_congestion_event_map", in_hex(log.service_levels, 4)},
                             {"current_timestamp", log.time},
                             {"entries", entries}});
    }

    Json operator()(const wire::SwitchCongestionSetting& setting) const {
        return Json::object({{"control_map", in_hex(setting.control_map, 8)},
                             {"victim_mask", describe_bits(setting.victim_ports)},
                             {"credit_mask", describe_bits(setting.credit_ports)},
                             {"threshold", setting.threshold},
                             {"packet_size", setting.packet_size},
                             {"cs_threshold", setting.starvation_threshold},
                             {"cs_return_delay_shift", setting.starvation_delay.shift},
                             {"cs_return_delay_multiplier", setting.starvation_delay.multiplier},
                             {"marking_rate", setting.marking_rate}});
    }

    Json operator()(const cc::PortElements& elements) const {
        Json entries = Json::array();
        for (const auto& [port, element] : elements) {
            entries.push(Json::object({{"port", port},
                                       {"valid", element.is_valid},
                                       {"control_type", element.is_about_starvation ? 1 : 0},
                                       {"threshold", element.threshold},
                                       {"packet_size", element.packet_size},
                                       {"cong_parm_marking_rate", element.parameter}}));
        }
        return Json::object({{"entries", entries}});
    }

    Json operator()(const wire::HostCongestionSetting& setting) const {
        Json entries = Json::array();
        for (std::size_t level = 0; level < setting.levels.size(); ++level) {
            entries.push(Json::object({{"sl", level},
                                       {"ccti_timer", setting.levels[level].timer},
                                       {"ccti_increase", setting.levels[level].increase},
                                       {"trigger_threshold", setting.levels[level].trigger_threshold},
                                       {"ccti_min", setting.levels[level].minimum}}));
        }
        return Json::object({{"port_control", in_hex(setting.port_control, 4)},
                             {"control_map", in_hex(setting.control_map, 4)},
                             {"entries", entries}});
    }

    Json operator()(const cc::WholeTable& table) const {
        Json entries = Json::array();
        for (std::size_t index = 0; index < table.entries.size(); ++index) {
            entries.push(Json::object({{"entry", index},
                                       {"cct_shift", table.entries[index].shift},
                                       {"cct_multiplier", table.entries[index].multiplier}}));
        }
        return Json::object({{"ccti_limit", table.limit}, {"entries", entries}});
    }

    Json operator()(const wire::CongestionTimestamp& stamp) const {
        return Json::object({{"timestamp", stamp.time}});
    }
};

Result<fabric::PortIndex> port_in_question(const api::GetCongestionAttribute& request,
                                           const fabric::Fabric& fabric, cc::Operation operation) {
    const fabric::PortIndex port = WEFT_TRY(resolve_port(fabric, request.port));
    const std::optional<std::uint64_t> number = request.portnum;
    if (number && operation != cc::Operation::switch_port_setting)
        return fail(ErrorCode::invalid_argument, "{} takes no port number", to_string(operation));
    const fabric::Node& node = fabric.node_of(port);
    if (!number || !node.is_switch()) return port;
    if (*number > node.port_count)
        return fail(ErrorCode::not_found, "{} has no port {}; its last is {}", node_label(node), *number,
                    node.port_count);
    return fabric.find_port(fabric[port].node, PortNumber{*number}).value();
}

// Wrong keys count as violations, and a right one could be found by trying.
Result<std::optional<std::uint64_t>> key_in_question(const Call& call,
                                                     const std::optional<std::string>& text) {
    if (!text) return std::nullopt;
    if (!admits(api::Audience::admins, call.caller))
        return fail(ErrorCode::permission_denied, "only those who may change the fabric may give a CC_Key");
    if (const std::optional<std::uint64_t> key = parse_unsigned(*text)) return key;
    return fail(ErrorCode::invalid_argument, "a CC_Key is a 64-bit number, such as 0x and 16 digits");
}

struct Question {
    cc::Controller* controller = nullptr;
    cc::Operation operation{};
    fabric::PortIndex port;
    std::optional<std::uint64_t> key;
};

Result<Question> question_in(const Call& call, Control& control, const api::GetCongestionAttribute& request) {
    Question question;
    question.controller = WEFT_TRY(control.congestion());
    question.operation = WEFT_TRY(cc::parse_operation(request.op));
    question.port =
        WEFT_TRY(port_in_question(request, *question.controller->snapshot()->fabric, question.operation));
    question.key = WEFT_TRY(key_in_question(call, request.cc_key));
    return question;
}

Later<api::CongestionAttribute> read_congestion_attribute(const Call& call, Control& control,
                                                          const api::GetCongestionAttribute& request) {
    const Result<Question> asked = question_in(call, control, request);
    if (!asked) co_return fail(asked.error());
    const std::shared_ptr<const fabric::Fabric> fabric = asked->controller->snapshot()->fabric;
    const Result<cc::Reading> reading =
        co_await asked->controller->read(asked->operation, asked->port, asked->key);
    if (!reading) co_return fail(reading.error());
    const Json fields = std::visit(DescribeReading{*fabric}, *reading);
    co_return api::CongestionAttribute{to_string(asked->operation),
                                       describe_port(*fabric, fabric->end_port_of(asked->port)),
                                       api::JsonValue::parse(fields.text(), api::limits::body_depth).value()};
}

}  // namespace

Routes congestion_attribute_routes() {
    return {route<api::GetCongestionAttribute>(read_congestion_attribute)};
}

}  // namespace weft::admin
