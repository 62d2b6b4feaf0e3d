#include "sm/discover/link_doubts.hpp"

#include <algorithm>

namespace weft::sm {
namespace {

void absorb_link_down(Inventory& inventory, PortId id) {
    const std::optional<PortId> peer = inventory[id].far.peer;
    // The far end's trap may have needed this very link.
    if (peer && inventory.relays(*peer) && inventory[*peer].is_up()) inventory.mark_stale(*peer);
    inventory.disconnect(id);
    inventory.edit(id).far = {};
    inventory.edit(id).forget_configuration();
}

void absorb_link_up(Inventory& inventory, PortId id, bool restarted) {
    PortRecord& port = inventory.edit(id);
    if (!inventory.relays(id)) {
        if (restarted && port.far.peer) inventory.mark_stale(*port.far.peer);
    } else if (!port.far.peer && port.far.dead_end == DeadEnd::none) {
        port.far.probe = std::max(port.far.probe, Probe::from_either_end);
    } else if (restarted || (!port.is_active() && port.far.probed_in != inventory.sweep_number())) {
        doubt_link(inventory, id, Probe::from_either_end);
    }
}

// Another master has taken a host's link out of Init, so the P_Keys that were read before are out of date.
bool was_brought_up_by_another(const Inventory& inventory, PortId id, const wire::PortInfo& now) {
    const PortRecord& port = inventory[id];
    const bool was_written = port.acknowledged || port.read_in == SweepNumber{};
    return port.state() == wire::PortState::init && now.state > wire::PortState::init && !was_written &&
           inventory[id.node].is_switch() && port.far.peer && !inventory.relays(*port.far.peer) &&
           !inventory[*port.far.peer].keys.empty();
}

}  // namespace

bool names_new_master(const wire::PortInfo& before, const wire::PortInfo& now, Lid own_lid) {
    // The masters of a split fabric may have had the same LID, and one then renumbers the other.
    const bool has_lost_its_lid = before.sm_lid == before.lid && now.lid != before.lid;
    return is_unicast(now.sm_lid) && (now.sm_lid != before.sm_lid || has_lost_its_lid) &&
           now.sm_lid != own_lid;
}

void absorb_reading(Inventory& inventory, PortId id, const wire::PortInfo& info) {
    if (const PortRecord& known = inventory[id];
        known.info == info && (id.number == PortNumber{0} || (known.is_active() && known.far.peer))) {
        inventory.note_unchanged(id);
        return;
    }
    PortRecord& port = inventory.edit(id);
    const wire::PortState state_before = port.state();
    const bool readdressed = port.info && (port.info->lid != info.lid || port.info->sm_lid != info.sm_lid);
    // Only the local port and switches are believed. A host's owner can write what the host says.
    const bool is_local = id == inventory.local_port();
    if (port.info && (is_local || id.number == PortNumber{0}) &&
        names_new_master(*port.info, info, is_local ? info.lid : inventory.own_lid()))
        inventory.distrust();
    if (info.m_key != 0 || info.m_key_protection != 0) inventory.note_m_key();
    if (was_brought_up_by_another(inventory, id, info)) doubt_link(inventory, id, Probe::from_either_end);
    port.info = info;
    port.read_in = inventory.sweep_number();
    const bool restarted = port.state() < state_before;
    // Another manager may have run the fabric while this one was cut off.
    if (is_local && restarted && port.is_up()) inventory.distrust();

    if (id.number == PortNumber{0}) {
        if (readdressed || restarted) inventory.edit(id.node).forget_configuration();
        return;
    }
    if (readdressed || restarted) port.forget_configuration();
    if (port.is_up()) {
        absorb_link_up(inventory, id, restarted);
    } else {
        absorb_link_down(inventory, id);
    }
}

void absorb_reading(Device& device, const wire::SwitchInfo& info) {
    if (device.switch_info && device.switch_info->linear_fdb_top != info.linear_fdb_top) {
        device.forget_configuration();
        device.stale = true;
        // It has rebooted, perhaps with other firmware.
        if (info.linear_fdb_top == Lid{}) device.workarounds = {};
    }
    device.switch_info = info;
}

void doubt_link(Inventory& inventory, PortId relay_port, Probe probe) {
    PortRecord& port = inventory.edit(relay_port);
    port.far.probe = std::max(port.far.probe, probe);
    port.forget_configuration();
    if (!port.far.peer) return;
    PortRecord& far = inventory.edit(*port.far.peer);
    far.forget_configuration();
    if (far.read_in != inventory.sweep_number() || !inventory.relays(*port.far.peer))
        inventory.mark_stale(*port.far.peer);
}

void doubt_unproven_links(Inventory& inventory, const Device& device) {
    for (const PortNumber number : device.cabled_port_numbers()) {
        const FarEnd& far = device[number].far;
        // A switch is found before PortStateChange is read, so that bit says nothing against a fresh probe.
        if (far.unproven && (far.probed_in != inventory.sweep_number() || !far.is_switch)) {
            doubt_link(inventory, {device.guid(), number}, Probe::from_either_end);
        }
    }
}

bool may_have_rebooted(const Device& device) {
    return std::none_of(device.ports.begin() + 1, device.ports.end(),
                        [](const PortRecord& port) { return port.is_active() && !port.far.unproven; });
}

}  // namespace weft::sm
