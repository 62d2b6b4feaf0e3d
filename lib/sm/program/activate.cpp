#include "sm/program/activate.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "base/task_group.hpp"
#include "sm/program/lft.hpp"
#include "sm/program/pkey_table.hpp"
#include "sm/program/port_info_fallback.hpp"
#include "sm/program/stages.hpp"

namespace weft::sm {
namespace {

using fabric::PortIndex;
using wire::PortState;

enum class Links : std::uint8_t { trunks, to_hosts };

bool is_ready(const Writing& writing, PortIndex port, Links kind) {
    const fabric::NodeIndex node = writing.fabric()[port].node;
    const bool has_routes =
        has_planned_lft(writing, node) || (kind == Links::trunks && has_active_link(writing.fabric(), node));
    return writing.is_writable(port) && writing.fabric().lid_of(port) != Lid{} &&
           is_configured(writing, port) && has_routes &&
           // What was read in an earlier sweep may be of a node that has rebooted since.
           (writing.record_of(port).is_active() ||
            writing.record_of(port).read_in == writing.access.inventory().sweep_number());
}

// True if the port is in that state or beyond it afterwards.
Task<bool> advance(Writing& writing, PortIndex port, PortState state) {
    const PortRecord& record = writing.record_of(port);
    if (record.state() >= state) co_return true;
    if (!record.is_up()) co_return false;
    const Result<> written = co_await set_planned_port_info(writing, port, state);
    if (record.state() >= state) co_return true;

    writing.check(port,
                  written ? fail(ErrorCode::refused, "it did not become {}", to_string(state)) : written);
    co_return false;
}

// A switch's port 0 is both ends of its own link.
std::array<PortIndex, 2> ends_of(const Writing& writing, PortIndex port) {
    return {port, writing.fabric()[port].peer.value_or(port)};
}

Task<> advance_link(Writing& writing, PortIndex port, PortState state) {
    const std::array ends = ends_of(writing, port);
    for (const PortIndex end : ends) {
        const bool advanced = co_await advance(writing, end, state);
        if (!advanced) co_return;
    }
    for (const PortIndex end : ends) {
        if (state == PortState::active) writing.edit(end).restarts = 0;
    }
}

// Neither end may turn Active before both are Armed. Those that did not get there are taken off the list.
Task<> advance_links(Writing& writing, std::vector<PortIndex>& ports, PortState state) {
    const auto step = [&](PortIndex port) { return advance_link(writing, port, state); };
    co_await for_each_concurrently(ports, task_width, step);
    std::erase_if(ports, [&](PortIndex port) {
        return std::ranges::any_of(ends_of(writing, port),
                                   [&](PortIndex end) { return writing.record_of(end).state() < state; });
    });
}

// A link that restarts in Init looks the same, though it may now have another host or a rebooted switch, with
// other keys. Only its switch's PortStateChange bit tells. One that was read in Armed cannot restart and turn
// Active.
std::optional<Guid> switch_to_check(const Writing& writing, PortIndex port) {
    const fabric::Fabric& fabric = writing.fabric();
    for (const PortIndex end : ends_of(writing, port)) {
        if (fabric.node_of(end).is_switch() &&
            std::min(fabric[end].state, writing.record_of(end).state()) < PortState::armed)
            return fabric.node_of(end).guid;
    }
    return std::nullopt;
}

Task<> ask_for_changes(Writing& writing, Guid node, bool& is_unchanged) {
    const Device& device = writing.access.inventory()[node];
    const Result<> read = co_await writing.access.read_switch(node);
    is_unchanged = read && (!device.switch_info->port_state_change ||
                            device.workarounds.has(Workaround::port_state_change));
    if (!is_unchanged) writing.access.inventory().edit(node).stale = writing.met_change = true;
}

// In place of a PortStateChange that will not clear: the same two nodes hold the same keys, now that the link
// is Armed.
Task<> read_link_again(Writing& writing, PortIndex port, Guid checked_switch, std::set<PortIndex>& changed) {
    const fabric::Fabric& fabric = writing.fabric();
    std::array ends = ends_of(writing, port);
    if (fabric.node_of(ends[0]).guid != checked_switch) std::swap(ends[0], ends[1]);
    const auto identity =
        co_await writing.access.identify_far_end(fabric.id_of(ends[0]), mad::Patience::usual);
    bool is_unchanged = identity && identity->port_guid == fabric[ends[1]].guid;
    for (const PortIndex end : ends) {
        if (!is_unchanged || !writing.plan.isolates) break;
        if (writing.has(Workaround::pkey_read, end)) continue;
        writing.edit(end).keys.clear();
        std::ignore = co_await writing.access.read_unknown_pkeys(fabric.id_of(end));
        is_unchanged = has_planned_keys(writing, end);
    }
    if (is_unchanged) co_return;
    changed.insert(port);
    writing.access.inventory().edit(checked_switch).stale = writing.met_change = true;
}

bool was_seen_active(const Writing& writing, PortIndex port) {
    return std::ranges::all_of(ends_of(writing, port),
                               [&](PortIndex end) { return writing.fabric()[end].is_active(); });
}

bool is_port_state_due(const Writing& writing, PortIndex port) {
    const fabric::Fabric& fabric = writing.fabric();
    const bool has_link =
        fabric[port].peer || (fabric[port].number == PortNumber{0} && fabric.node_of(port).enhanced_port0);
    return has_link && !(was_seen_active(writing, port) && writing.record_of(port).is_active());
}

// Each by one of its ends.
std::vector<PortIndex> links_to_activate(const Writing& writing, const fabric::PortList& due, Links kind) {
    const fabric::Fabric& fabric = writing.fabric();
    std::vector<PortIndex> ports;
    for (const PortIndex port : due) {
        const PortIndex peer = fabric[port].peer.value_or(port);
        if (peer < port || was_seen_active(writing, port)) continue;
        if (std::ranges::binary_search(writing.plan.avoidance.closing, port)) continue;
        const bool is_trunk = fabric.node_of(port).is_switch() && fabric.node_of(peer).is_switch();
        if (is_trunk == (kind == Links::trunks) && is_ready(writing, port, kind) &&
            is_ready(writing, peer, kind))
            ports.push_back(port);
    }
    return ports;
}

Task<> activate_host_links(Writing& writing, fabric::PortList due) {
    std::vector<PortIndex> ports = writing.spread(links_to_activate(writing, due, Links::to_hosts));
    std::map<PortIndex, Guid> switch_of;
    for (const PortIndex port : ports) {
        if (const std::optional<Guid> node = switch_to_check(writing, port)) switch_of[port] = *node;
    }
    co_await advance_links(writing, ports, PortState::armed);

    std::map<Guid, bool> is_unchanged;
    for (const PortIndex port : ports) {
        if (switch_of.contains(port)) is_unchanged[switch_of[port]] = false;
    }
    const auto ask = [&](auto& entry) { return ask_for_changes(writing, entry.first, entry.second); };
    co_await for_each_concurrently(is_unchanged, task_width, ask);
    std::erase_if(ports,
                  [&](PortIndex port) { return switch_of.contains(port) && !is_unchanged[switch_of[port]]; });

    std::vector<PortIndex> with_stuck_flag;
    std::ranges::copy_if(ports, std::back_inserter(with_stuck_flag), [&](PortIndex port) {
        return switch_of.contains(port) &&
               writing.access.inventory()[switch_of[port]].switch_info->port_state_change;
    });
    std::set<PortIndex> changed;
    const auto read = [&](PortIndex port) {
        return read_link_again(writing, port, switch_of[port], changed);
    };
    co_await for_each_concurrently(with_stuck_flag, task_width, read);
    std::erase_if(ports, [&](PortIndex port) { return changed.contains(port); });

    co_await advance_links(writing, ports, PortState::active);
    for (const PortIndex port : ports) {
        for (const PortIndex end : ends_of(writing, port)) {
            writing.edit(end).note_proven();
            if (writing.fabric()[end].is_end_port())
                writing.activated_hosts.push_back(writing.fabric().id_of(end));
        }
    }
}

}  // namespace

std::vector<PortId> inactive_trunks(Writing& writing) {
    const fabric::Fabric& fabric = writing.fabric();
    std::vector<PortId> cables;
    for (const PortIndex port : writing.dirty_ports()) {
        const PortIndex peer = fabric[port].peer.value_or(port);
        if (peer <= port || was_seen_active(writing, port) || !joins_switches(fabric, port) ||
            std::ranges::binary_search(writing.plan.avoidance.closing, port))
            continue;
        if (!writing.record_of(port).is_active() || !writing.record_of(peer).is_active())
            cables.push_back(fabric.id_of(port));
    }
    return cables;
}

std::vector<PortId> stuck_cables_after(Writing& writing) {
    // Nothing has been tried yet.
    if (writing.restarted_own_link) return writing.plan.inputs.orders.stuck_cables;
    std::vector<PortId> cables = inactive_trunks(writing);
    std::ranges::copy_if(writing.plan.inputs.orders.stuck_cables, std::back_inserter(cables),
                         [&](PortId end) {
                             const std::optional<PortIndex> port = writing.fabric().find_port(end);
                             return port && !writing.fabric()[*port].peer;
                         });
    std::ranges::sort(cables);
    return cables;
}

std::vector<PortId> stuck_cables_in(const fabric::Fabric& fabric) {
    std::vector<PortId> cables;
    for (const PortIndex port : fabric.ports().indices()) {
        const PortIndex peer = fabric[port].peer.value_or(port);
        if (port < peer && !(fabric[port].is_active() && fabric[peer].is_active()) &&
            joins_switches(fabric, port) && has_active_link(fabric, fabric[port].node) &&
            has_active_link(fabric, fabric[peer].node))
            cables.push_back(fabric.id_of(port));
    }
    return cables;
}

Task<> activate_trunks(Writing& writing) {
    std::vector<PortIndex> ports =
        writing.spread(links_to_activate(writing, due_ports(writing, port_state), Links::trunks));
    co_await advance_links(writing, ports, PortState::armed);
    co_await advance_links(writing, ports, PortState::active);
}

const Reconciler port_state{.is_due = is_port_state_due, .write = activate_host_links};

}  // namespace weft::sm
