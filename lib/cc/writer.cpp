#include "cc/writer.hpp"

#include <algorithm>

#include "base/task_group.hpp"
#include "fabric/names.hpp"

namespace weft::cc {
namespace {

// A host that restarts is seen to by its link. A switch may come back with no end port that shows it.
constexpr Duration pause_between_looks_at_hosts = 10min;
constexpr Duration pause_between_looks_at_switches = 30s;
constexpr Duration first_pause_after_failure = 1s;

bool can_be_configured(const fabric::Fabric& fabric, fabric::PortIndex port) {
    const wire::NodeType type = fabric.node_of(port).type;
    return is_unicast(fabric[port].lid) && (type == wire::NodeType::switch_node ||
                                            (type == wire::NodeType::host && fabric[port].is_active()));
}

}  // namespace

std::vector<fabric::PortIndex> Writer::follow(const fabric::Fabric& fabric) {
    std::vector<fabric::PortIndex> ports;
    std::map<Guid, Device> known = std::exchange(devices_, {});
    for (const fabric::PortIndex port : fabric.end_ports()) {
        if (!can_be_configured(fabric, port)) continue;
        ports.push_back(port);
        auto entry = known.extract(fabric[port].guid);
        if (!entry || forgotten_.contains(entry.key())) {
            devices_.try_emplace(devices_.end(), fabric[port].guid);
            continue;
        }
        if (retries_now_ && entry.mapped().state == State::failed) entry.mapped().next_look = {};
        devices_.insert(devices_.end(), std::move(entry));
    }
    forgotten_.clear();
    retries_now_ = false;
    return ports;
}

Task<> Writer::write(config::CongestionSettings settings) {
    Round round{agents_.snapshot(), std::move(settings)};
    const std::vector<fabric::PortIndex> ports = follow(*round.snapshot->fabric);
    const auto step = [&](fabric::PortIndex port) { return visit(round, port); };
    co_await for_each_concurrently(ports, agents_at_once, step);
}

Task<> Writer::visit(Round& round, fabric::PortIndex port) {
    const fabric::Fabric& fabric = *round.snapshot->fabric;
    const Guid guid = fabric[port].guid;
    const bool is_switch = fabric.node_of(port).is_switch();
    Device& device = devices_.at(guid);
    const bool is_due = loop_.now() >= device.next_look;
    if (!is_due && (device.state == State::failed || device.state == State::has_no_agent)) co_return;
    if (is_due) std::ranges::for_each(device.held, [](Held& held) { held.shown.reset(); });

    Result<State> outcome = State::has_no_agent;
    if (!device.abilities) {
        const Result<wire::CongestionInfo> info = co_await agents_.get<wire::CongestionInfo>(guid);
        if (info) device.abilities = *info;
        if (!info && info.error().code != ErrorCode::unsupported) outcome = fail(info.error());
    }
    if (device.abilities && is_switch) {
        const Items items = plan_switch(round.settings, fabric, fabric[port].node, *device.abilities);
        outcome = co_await converge(guid, device, items);
    } else if (device.abilities) {
        Items& items = round.host_plans[device.abilities->table_blocks];
        if (items.empty()) items = plan_host(round.settings, device.abilities->table_blocks);
        outcome = co_await converge(guid, device, items);
    }

    device.state = outcome.value_or(State::failed);
    device.error = outcome ? "" : outcome.error().message;
    device.pause =
        outcome ? Duration{}
                : std::clamp(2 * device.pause, first_pause_after_failure, pause_between_looks_at_hosts);
    if (!outcome) {
        device.next_look = loop_.now() + device.pause;
    } else if (is_due) {
        device.next_look = loop_.now() + (is_switch && device.abilities ? pause_between_looks_at_switches
                                                                        : pause_between_looks_at_hosts);
    }
}

Task<Result<Writer::State>> Writer::converge(Guid end_port, Device& device, const Items& items) {
    device.held.resize(items.size());
    State state = State::confirmed;
    for (std::size_t index = 0; index < items.size(); ++index) {
        Held& held = device.held[index];
        if (!held.shown) {
            const wire::Header set = items[index].set.header();
            const wire::Mad get = wire::congestion_request(wire::Method::get, set.attribute, set.modifier);
            const Result<wire::Mad> answer = co_await agents_.ask(end_port, get);
            if (!answer) co_return fail(answer.error());
            held.shown = meaning_of(*answer);
        }
        const Result<> written = co_await converge(end_port, held, items[index]);
        if (!written) co_return fail(written.error());
        if (held.shown != items[index].meaning) state = State::keeps_other_values;
    }
    co_return state;
}

// A device that made something else of these very values is not sent them again.
Task<Result<>> Writer::converge(Guid end_port, Held& held, const Item& item) {
    if (held.shown == item.meaning || held.last_set == std::pair{item.meaning, *held.shown})
        co_return Result<>{};
    held.shown.reset();
    const Result<wire::Mad> answer = co_await agents_.ask(end_port, item.set);
    if (!answer) co_return fail(answer.error());
    held.shown = meaning_of(*answer);
    held.last_set = {item.meaning, *held.shown};
    co_return Result<>{};
}

bool Writer::has_answered(Guid end_port) const {
    const auto found = devices_.find(end_port);
    return found != devices_.end() && found->second.abilities && found->second.state != State::failed;
}

std::vector<Problem> Writer::problems() const {
    const fabric::Fabric& fabric = *agents_.snapshot()->fabric;
    std::map<State, std::vector<std::string>> cases;
    for (const auto& [guid, device] : devices_) {
        const std::optional<fabric::PortIndex> port =
            device.state > State::confirmed ? fabric.find_end_port(guid) : std::nullopt;
        if (!port) continue;
        const std::string name = node_label(fabric.node_of(*port));
        cases[device.state].push_back(device.error.empty() ? name
                                                           : fmt::format("{} ({})", name, device.error));
    }
    constexpr auto warning = Problem::Severity::warning;
    std::vector<Problem> problems;
    report(problems, {"congestion_unsupported", "devices have no congestion control", warning},
           cases[State::has_no_agent]);
    report(problems,
           {"congestion_differs", "devices keep other settings of congestion control than they were sent",
            warning},
           cases[State::keeps_other_values]);
    report(problems,
           {"congestion_unconfirmed",
            "devices did not take their settings of congestion control, perhaps for want of their CC_Key",
            warning},
           cases[State::failed]);
    return problems;
}

}  // namespace weft::cc
