#include "sm/discover/light_sweep.hpp"

#include <algorithm>
#include <vector>

#include "base/task_group.hpp"
#include "sm/discover/discovery.hpp"
#include "sm/discover/link_doubts.hpp"

namespace weft::sm {
namespace {

constexpr std::size_t polls_for_a_whole_round = 12;
constexpr std::size_t smallest_share = 16;

std::vector<Guid> switches_of(const Inventory& inventory) {
    std::vector<Guid> switches;
    for (const Device* device :
         inventory.where([](const Device& one) { return one.switch_info.has_value(); }))
        switches.push_back(device->guid());
    return switches;
}

bool is_unproven(const PortRecord& port) {
    return port.far.unproven && port.is_active();
}

bool has_unproven_link(const Device& device) {
    return device.switch_info && device.has_port_that(is_unproven);
}

void doubt_idle_host(Inventory& inventory, PortId switch_port) {
    FarEnd& far = inventory.edit(switch_port).far;
    if (!far.peer || far.is_switch) return;
    far.probe = std::max(far.probe, Probe::from_either_end);
    for (const PortId end : {switch_port, *far.peer}) {
        if (inventory[end.node].keys_of(end.number) != fabric::PKeyTable::default_only())
            inventory.edit(end).forget_configuration();
    }
}

}  // namespace

Task<PollResult> LightSweep::poll() {
    const std::optional<PortId> local = inventory_.local_port();
    if (!local || !inventory_[*local].info) co_return PollResult::changed;
    inventory_.count_sweep();

    const wire::PortInfo before = *inventory_[*local].info;
    const Result<> read = co_await access_.read_port(*local);
    const wire::PortInfo& after = *inventory_[*local].info;
    if (!read || after.state != before.state || after.lid != before.lid || after.sm_lid != before.sm_lid) {
        inventory_.mark_stale(*local);
        co_return PollResult::changed;
    }

    std::vector<Guid> switches = switches_of(inventory_);
    co_return co_await poll_switches(std::move(switches));
}

Task<PollResult> LightSweep::prove_new_links() {
    std::vector<Guid> switches;
    for (const Device* device : inventory_.where(has_unproven_link)) switches.push_back(device->guid());
    return poll_switches(std::move(switches));
}

Task<PollResult> LightSweep::poll_running_switches() {
    std::vector<Guid> switches = switches_of(inventory_);
    std::erase_if(switches, [this](Guid node) {
        return !inventory_[node].has_routes() || inventory_[node].ports.front().is_locked();
    });
    return poll_switches(std::move(switches));
}

Task<PollResult> LightSweep::poll_switches(std::vector<Guid> switches) {
    const auto step = [this](Guid node) { return poll_switch(node); };
    co_await for_each_concurrently(switches, task_width, step);
    const bool any_stale =
        std::ranges::any_of(switches, [this](Guid node) { return inventory_[node].stale; });
    co_return any_stale ? PollResult::changed : PollResult::quiet;
}

Task<> LightSweep::poll_switch(Guid node) {
    const Device& device = inventory_[node];
    const Result<> read = co_await access_.read_switch(node);
    bool has_changed = !read || device.switch_info->port_state_change;
    if (read && !has_changed) inventory_.forget_workaround({node}, Workaround::port_state_change);
    if (read && device.workarounds.has(Workaround::port_state_change))
        has_changed = co_await compare_port_states(device);
    const auto is_in_doubt = [](const PortRecord& port) {
        return port.is_active() && (port.far.unproven || port.m_key_in_doubt != 0);
    };
    if (has_changed) {
        inventory_.edit(node).stale = true;
    } else if (device.has_port_that(is_in_doubt)) {
        for (PortRecord& port : inventory_.edit(node).ports) {
            if (port.is_active()) port.note_proven();
        }
    }
}

// In place of a PortStateChange that will not clear. True if any differs.
Task<bool> LightSweep::compare_port_states(const Device& device) {
    const auto states = [&device] {
        std::vector<wire::PortState> all(device.ports.size());
        std::ranges::transform(device.ports, all.begin(), &PortRecord::state);
        return all;
    };
    const std::vector<wire::PortState> before = states();
    Result<> outcome = co_await access_.clear_port_state_change(device.guid());
    if (outcome) outcome = co_await read_switch_ports(access_, device);
    co_return !outcome || states() != before || !device.workarounds.has(Workaround::port_state_change);
}

Task<PollResult> LightSweep::look_for_new_names(std::vector<PortId> ports) {
    PollResult result = PollResult::quiet;
    std::erase_if(ports, [this](PortId id) { return !is_known(id) || inventory_[id].is_silent(); });
    const auto look = [&](PortId id) { return look_for_new_name(id, result); };
    co_await for_each_concurrently(ports, task_width, look);
    co_return result;
}

Task<> LightSweep::look_for_new_name(PortId id, PollResult& result) {
    // Its switch has gone silent, and a sweep is due.
    if (const auto peer = inventory_[id].far.peer; peer && inventory_[peer->node].stale) co_return;
    const Result<wire::NodeDescription> shown = co_await access_.ask_for_description(id);
    if (shown == inventory_[id.node].raw_description) co_return;
    doubt_description_of(id);
    result = PollResult::changed;
}

PollResult LightSweep::retry_workarounds(TimePoint now) {
    PollResult result = PollResult::quiet;
    for (const Device* found :
         inventory_.where([](const Device& one) { return one.workarounds.awaits_retry(); })) {
        Device& device = inventory_.edit(found->guid());
        if (!device.workarounds.take_retry(now)) continue;
        result = PollResult::changed;
        const Workarounds noted = device.workarounds;
        for (const auto& [key, evidence] : noted.all()) {
            const auto [kind, number] = key;
            if (terms_of(kind).retry == Retry::until_success) device.lft = {};
            if (terms_of(kind).retry != Retry::after_clearing) continue;
            device.workarounds.forget(kind, number);
            if (kind == Workaround::port_info) device.stale = true;
            if (kind == Workaround::enforcement) device[number].acknowledged.reset();
            if (kind == Workaround::mft) device.mft = device.mft.empty_blocks();
        }
    }
    return result;
}

Task<> LightSweep::acknowledge_changes() {
    const std::vector<Guid> switches = switches_of(inventory_);
    const auto step = [this](Guid node) { return acknowledge(node); };
    co_await for_each_concurrently(switches, task_width, step);
}

// A change between the reading of the ports and now would be lost with PortStateChange. Ports in Init need no
// second reading, since they are about to be written and the answer is one. But their hosts are asked again
// who they are, and tables that a reboot would have changed are read again.
Task<> LightSweep::acknowledge(Guid node) {
    Device& device = inventory_.edit(node);
    // The last master may have brought its links up since they were read, and cleared PortStateChange.
    const auto is_coming_up = [](const PortRecord& port) { return port.far.peer && !port.is_active(); };
    if (device.has_routes() && std::ranges::any_of(device.ports, is_coming_up)) device.stale = true;
    if (!device.switch_info->port_state_change) co_return;
    Result<> outcome = co_await access_.clear_port_state_change(node);
    if (outcome) outcome = co_await access_.read_port({node, PortNumber{0}});
    for (const PortNumber number : device.cabled_port_numbers()) {
        const PortId id{node, number};
        if (device[number].state() == wire::PortState::init) {
            doubt_idle_host(inventory_, id);
        } else if (outcome) {
            outcome = co_await access_.read_port(id);
        }
    }
    if (!outcome) device.stale = true;
}

bool LightSweep::is_known(PortId id) {
    const Device* device = inventory_.find(id.node);
    return device != nullptr && id.number.value() < device->ports.size() &&
           (*device)[id.number].guid != Guid{};
}

void LightSweep::doubt_links_of(PortId id) {
    if (is_known(id)) inventory_.mark_stale(id);
}

void LightSweep::doubt_description_of(PortId id) {
    if (!is_known(id)) return;
    inventory_.mark_stale(id);
    inventory_.edit(id).stale = true;
    inventory_.edit(id).read_misses = 0;
}

void LightSweep::doubt_path_to(PortId id) {
    if (is_known(id)) inventory_.note_silence(id);
}

void LightSweep::doubt_next_share() {
    std::vector<Guid> relays;
    for (const auto& [guid, device] : inventory_.devices()) {
        if (device.dr_path) relays.push_back(guid);
    }
    std::ranges::rotate(relays, std::ranges::upper_bound(relays, last_doubted_));
    relays.resize(
        std::min(relays.size(), std::max(smallest_share, relays.size() / polls_for_a_whole_round + 1)));

    for (const Guid node : relays) {
        Device& device = inventory_.edit(node);
        device.stale = true;
        device.forget_configuration();
        for (const PortNumber number : device.cabled_port_numbers()) {
            const PortId id{node, number};
            if (device[number].is_up() && inventory_.relays(id))
                device[number].far.probe = Probe::from_either_end;
            if (const auto peer = device[number].far.peer; peer && !inventory_.relays(*peer)) {
                doubt_link(inventory_, id, Probe::from_either_end);
            }
        }
        last_doubted_ = node;
    }
}

void LightSweep::doubt_what_failed() {
    constexpr std::uint8_t one_more_round = misses_until_silent - 1;
    const auto has_failed = [](const Device& device) {
        return device.has_idle_port0() || device.has_port_that([](const PortRecord& port) {
            return std::max(port.read_misses, port.far.misses) >= misses_until_silent ||
                   port.far.dead_end != DeadEnd::none || (port.far.peer && !port.is_active());
        });
    };
    for (const Device* found : inventory_.where(has_failed)) {
        const Guid guid = found->guid();
        Device& device = inventory_.edit(guid);
        if (device.has_idle_port0()) device.stale = true;
        for (const PortNumber number : device.port_numbers()) {
            PortRecord& port = device[number];
            port.read_misses = std::min(port.read_misses, one_more_round);
            port.far.misses = std::min(port.far.misses, one_more_round);
            if (port.far.dead_end != DeadEnd::none) port.far.probe = Probe::from_either_end;
            // A link that will not come up may not lead where it seems to.
            if (port.far.peer && !port.is_active() && inventory_.relays({guid, number})) {
                port.far.probe = Probe::from_this_end;
                device.stale = true;
            } else if (port.far.peer && !port.is_active()) {
                inventory_.mark_stale({guid, number});
            }
        }
    }
}

}  // namespace weft::sm
