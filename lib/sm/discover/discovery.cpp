#include "sm/discover/discovery.hpp"

#include <algorithm>
#include <span>

#include "base/task_group.hpp"
#include "sm/discover/admission.hpp"
#include "sm/discover/link_doubts.hpp"
#include "sm/smp/port_order.hpp"

namespace weft::sm {
namespace {

// The deepest fabric needs two rounds for each hop. One that never holds still gets another sweep instead.
constexpr unsigned most_rounds = 512;

// A switch that answers probes but cannot be read is tried over this many other paths before it is left out.
constexpr unsigned misses_until_left_out = 2 * misses_until_silent;

// Few enough that the far end of a cable between two ports of one switch is mostly known before its turn.
constexpr std::size_t probes_at_once = 4;

// A small share of them, so that a cable between two is hardly ever probed from both ends at once.
std::size_t switches_probing_at_once(std::size_t switches) {
    return std::clamp<std::size_t>(switches / 8, 1, task_width / probes_at_once);
}

std::vector<std::span<const PortId>> grouped_by_node(std::span<const PortId> ports) {
    std::vector<std::span<const PortId>> groups;
    for (auto first = ports.begin(); first != ports.end(); first = groups.back().end())
        groups.emplace_back(
            first, std::find_if(first, ports.end(), [&](PortId id) { return id.node != first->node; }));
    return groups;
}

bool has_port_to_probe(const Device& device) {
    return device.has_port_that([](const PortRecord& port) { return port.far.probe != Probe::not_needed; });
}

bool has_stale_port(const Device& device) {
    return device.has_port_that(&PortRecord::stale);
}

// The tables between switches are not used.
bool has_unknown_keys(const Device& device, PortNumber number) {
    const PortRecord& port = device[number];
    return !(device.is_switch() && port.far.peer && port.far.is_switch) &&
           (port.guid != Guid{} || port.is_up()) && !device.knows_keys_of(number);
}

bool has_stale_port_or_unknown_keys(const Device& device) {
    for (const PortNumber number : device.port_numbers()) {
        if (has_unknown_keys(device, number)) return true;
    }
    return has_stale_port(device);
}

Task<> read_unless_silent(DeviceAccess& access, PortId id, Result<>& outcome) {
    if (!outcome) co_return;
    const Result<> read = co_await access.read_port(id);
    if (!read && !is_refusal(read)) outcome = read;
}

}  // namespace

Task<Result<>> read_switch_ports(DeviceAccess& access, const Device& device) {
    constexpr std::size_t reads_at_once_if_slow = 4;
    Result<> outcome = co_await access.read_port({device.guid(), PortNumber{0}});
    const auto read = [&](PortNumber number) {
        return read_unless_silent(access, {device.guid(), number}, outcome);
    };
    std::vector<PortNumber> numbers;
    for (const PortNumber number : device.cabled_port_numbers()) numbers.push_back(number);
    co_await for_each_concurrently(numbers, device.is_slow() ? reads_at_once_if_slow : 1, read);
    co_return outcome;
}

Task<Result<>> Discovery::observe(ObserveMode mode) {
    mode_ = mode;
    if (!inventory_.local_port()) {
        const Result<wire::NodeInfo> local = co_await access_.identify_local_port();
        if (!local) co_return fail(local.error());
        if (!makes_sense(*local)) co_return fail(ErrorCode::refused, "its NodeInfo makes no sense");
        inventory_.add_local(*local);
    }
    const Device& local = inventory_[inventory_.local_port()->node];
    for (unsigned round = 0; round < most_rounds; ++round) {
        const bool found_work = co_await observe_round();
        if (local.misses >= misses_until_silent) {
            inventory_.clear();
            co_return fail(ErrorCode::timeout, "it does not answer");
        }
        if (!found_work) break;
    }
    inventory_.retrace();
    inventory_.prune();
    co_return Result<>{};
}

// Switches first, so that lost cables are removed before any GUID is taken for a duplicate.
Task<bool> Discovery::observe_round() {
    inventory_.retrace();
    if (const std::vector<Guid> relays = relays_to_examine(); !relays.empty()) {
        const auto step = [this](Guid relay) { return examine(relay); };
        co_await for_each_concurrently(relays, task_width, step);
        co_return true;
    }
    if (std::vector<PortId> ports = ports_to_probe(); !ports.empty()) {
        co_await probe_all(std::move(ports));
        co_return true;
    }
    const std::vector<PortId> ports = ports_to_read();
    const auto step = [this](PortId id) { return read(id); };
    co_await for_each_concurrently(ports, task_width, step);
    co_return !ports.empty();
}

// Nearer ones first: the path to those behind them may be about to change.
std::vector<Guid> Discovery::relays_to_examine() const {
    std::vector<Guid> relays;
    for (const Device* relay : inventory_.where([](const Device& device) { return device.stale; })) {
        if (relay->dr_path && !inventory_.has_stale_relay_before(*relay)) relays.push_back(relay->guid());
    }
    return relays;
}

Task<> Discovery::examine(Guid relay) {
    Device& device = inventory_.edit(relay);
    // One that has never been read has only just said who it is.
    Result<> examined;
    if (device.switch_info) examined = co_await access_.confirm_dr_path_to(relay);
    if (examined) examined = co_await read_relay(device);
    if (examined) {
        device.stale = false;
        device.misses = 0;
    } else {
        note_miss(device);
    }
}

Task<Result<>> Discovery::read_relay(Device& relay) {
    const PortId end_port =
        relay.is_switch() ? PortId{relay.guid(), PortNumber{0}} : *inventory_.local_port();
    if (relay.description.empty() || relay[end_port.number].stale) {
        const Result<wire::NodeDescription> description = co_await access_.ask_for_description(end_port);
        if (!description) co_return fail(description.error());
        relay.describe(*description);
        relay[end_port.number].stale = false;
    }
    if (relay.is_switch()) co_return co_await read_whole_switch(relay);
    co_return co_await access_.read_port(end_port);
}

Task<Result<>> Discovery::read_whole_switch(Device& device) {
    Result<> outcome = co_await access_.read_switch(device.guid());
    const bool changed = outcome && device.switch_info->port_state_change;
    // PortStateChange is cleared before the ports are read, so that no change falls between the two.
    if (changed && mode_.as_master) outcome = co_await clear_flag_unless_locked(device);
    if (changed) doubt_unproven_links(inventory_, device);
    if (outcome) outcome = co_await read_switch_ports(access_, device);
    if (changed && may_have_rebooted(device)) device.suspect_reboot();
    co_return outcome;
}

// A Set with the wrong M_Key gets no answer, so a locked switch would pass for a silent one.
Task<Result<>> Discovery::clear_flag_unless_locked(Device& device) {
    const PortId port0{device.guid(), PortNumber{0}};
    Result<> outcome;
    if (!inventory_[port0].info || device.misses > 0) outcome = co_await access_.read_port(port0);
    if (outcome && !inventory_[port0].is_locked())
        outcome = co_await access_.clear_port_state_change(device.guid());
    co_return outcome;
}

// It may be the path that is broken and not the switch, so each of its neighbours gets to try.
void Discovery::note_miss(Device& relay) {
    relay.stale = true;
    if (++relay.misses < misses_until_silent) return;
    for (const PortNumber number : relay.cabled_port_numbers()) {
        const std::optional<PortId> peer = relay[number].far.peer;
        if (peer && inventory_.relays(*peer)) inventory_.disconnect(*peer);
    }
}

std::vector<PortId> Discovery::ports_to_probe() const {
    std::vector<PortId> ports;
    std::vector<PortId> disputed;
    for (const Device* relay : inventory_.where(has_port_to_probe)) {
        if (!relay->dr_path) continue;
        for (const PortNumber number : relay->cabled_port_numbers()) {
            const FarEnd& far = (*relay)[number].far;
            if (far.probe != Probe::not_needed)
                (far.disputed ? disputed : ports).push_back({relay->guid(), number});
        }
    }
    return ports.empty() ? disputed : ports;
}

// Ports that do not answer quickly hold up nobody: they are asked again afterwards, all together.
Task<> Discovery::probe_all(std::vector<PortId> ports) {
    std::vector<PortId> unanswered;
    std::vector<std::span<const PortId>> switches = grouped_by_node(ports);
    const auto briefly = [&](PortId from) { return probe_briefly(from, unanswered); };
    const auto one_switch = [&](std::span<const PortId>& its_ports) {
        return for_each_concurrently(its_ports, probes_at_once, briefly);
    };
    co_await for_each_concurrently(switches, switches_probing_at_once(switches.size()), one_switch);
    const auto patiently = [this](PortId from) { return probe_patiently(from); };
    co_await for_each_concurrently(unanswered, task_width, patiently);
}

Task<> Discovery::probe_briefly(PortId from, std::vector<PortId>& unanswered) {
    const bool settled = co_await probe(from, mad::Patience::brief);
    if (settled) co_return;
    if (inventory_[from].far.misses >= misses_until_silent) {
        give_up_on_far_end(inventory_, from, DeadEnd::silent);
    } else {
        unanswered.push_back(from);
    }
}

Task<> Discovery::probe_patiently(PortId from) {
    const bool settled = co_await probe(from, mad::Patience::usual);
    if (settled) co_return;
    if (++inventory_.edit(from).far.misses >= misses_until_silent) {
        give_up_on_far_end(inventory_, from, DeadEnd::silent);
    } else {
        inventory_.note_silence(from);
    }
}

// False if there was no answer.
Task<bool> Discovery::probe(PortId from, mad::Patience patience) {
    if (inventory_[from].far.probe == Probe::not_needed) co_return true;
    const Result<wire::NodeInfo> answer = co_await access_.identify_far_end(from, patience);
    if (!answer && answer.error().code != ErrorCode::limit_exceeded) co_return false;

    const Device* known = answer ? inventory_.find(answer->node_guid) : nullptr;
    if (!answer) {
        give_up_on_far_end(inventory_, from, DeadEnd::out_of_range);
    } else if (known != nullptr && known->misses >= misses_until_left_out) {
        give_up_on_far_end(inventory_, from, DeadEnd::silent);
    } else {
        admit(inventory_, from, *answer);
    }
    co_return true;
}

bool Discovery::needs_reading(const Device& device, PortNumber number) const {
    const PortRecord& port = device[number];
    if (port.stale && !inventory_.relays({device.guid(), number})) return true;
    return mode_.reads_keys && port.keys_refused_in != inventory_.sweep_number() &&
           has_unknown_keys(device, number);
}

std::vector<PortId> Discovery::ports_to_read() const {
    std::vector<PortId> ports;
    for (const Device* found :
         inventory_.where(mode_.reads_keys ? has_stale_port_or_unknown_keys : has_stale_port)) {
        const Device& device = *found;
        const Guid guid = device.guid();
        for (const PortNumber number : device.port_numbers()) {
            if (!device[number].is_silent() && needs_reading(device, number) &&
                inventory_.target_of({guid, number})) {
                ports.push_back({guid, number});
            }
        }
    }
    return spread_over_switches(
        ports, [this](PortId id) { return inventory_.relays(id) ? id : *inventory_[id].far.peer; });
}

Task<> Discovery::read(PortId id) {
    PortRecord& port = inventory_.edit(id);
    Result<> outcome;
    if (port.stale && !inventory_.relays(id)) {
        outcome = co_await access_.read_host_port(id);
        if (outcome) port.stale = false;
    }
    if (outcome && mode_.reads_keys) {
        const Result<> keys = co_await access_.read_unknown_pkeys(id);
        if (!is_refusal(keys)) outcome = keys;
    }

    if (outcome) {
        port.read_misses = 0;
    } else if (++port.read_misses >= misses_until_silent && !port.info && port.far.peer) {
        const PortId relay = *port.far.peer;
        give_up_on_far_end(inventory_, relay, DeadEnd::silent);
        inventory_.edit(relay).far.misses = misses_until_silent;
    }
}

}  // namespace weft::sm
