#include "sm/discover/admission.hpp"

namespace weft::sm {
namespace {

PortId end_port_of(const wire::NodeInfo& answer) {
    const bool is_switch = answer.type == wire::NodeType::switch_node;
    return {answer.node_guid, is_switch ? PortNumber{0} : answer.arrival_port};
}

PortId any_end_port_of(const Device& device) {
    for (const PortNumber number : device.port_numbers()) {
        if (device[number].guid != Guid{}) return {device.guid(), number};
    }
    return {device.guid(), PortNumber{0}};
}

// The known end port that the answer contradicts, if there is one.
std::optional<PortId> find_rival(const Inventory& inventory, PortId from, const wire::NodeInfo& answer) {
    const std::optional<PortId> owner = inventory.find_end_port(answer.port_guid);
    if (owner && owner != end_port_of(answer)) return owner;

    const Device* known = inventory.find(answer.node_guid);
    if (known == nullptr) return std::nullopt;
    if (known->info.type != answer.type || known->info.port_count != answer.port_count) {
        return any_end_port_of(*known);
    }
    const PortRecord& arrival = (*known)[answer.arrival_port];
    const bool cabled_elsewhere = arrival.far.peer && arrival.far.peer != from;
    const bool just_seen_down =
        arrival.info && !arrival.is_up() && arrival.read_in == inventory.sweep_number();
    const bool is_itself = from == PortId{answer.node_guid, answer.arrival_port};
    return cabled_elsewhere || just_seen_down || is_itself ? std::optional{end_port_of(answer)}
                                                           : std::nullopt;
}

void check_again(Inventory& inventory, PortId rival) {
    Device& device = inventory.edit(rival.node);
    if (device.is_switch()) {
        device.stale = true;
        for (const PortNumber number : device.cabled_port_numbers()) {
            if (device[number].far.peer) device[number].far.probe = Probe::from_this_end;
        }
    } else if (const std::optional<PortId> relay = device[rival.number].far.peer) {
        inventory.mark_stale(*relay);
        inventory.edit(*relay).far.probe = Probe::from_this_end;
    }
}

void refuse_duplicate(Inventory& inventory, PortId from, Guid guid) {
    give_up_on_far_end(inventory, from, DeadEnd::duplicate);
    inventory.edit(from).far.disputed = true;
    inventory.edit(from).far.duplicate = guid;
}

void settle_dispute(Inventory& inventory, PortId from, PortId rival, const wire::NodeInfo& answer) {
    const Guid guid = rival.node == answer.node_guid ? answer.node_guid : answer.port_guid;
    const std::optional<PortId> rivals_relay =
        inventory.relays(rival) ? std::nullopt : inventory[rival].far.peer;
    if (!std::exchange(inventory.edit(from).far.disputed, true)) {
        check_again(inventory, rival);
        inventory.edit(from).far.probe = Probe::from_this_end;
    } else if (rivals_relay && inventory[from].is_active() && !inventory[*rivals_relay].is_active()) {
        refuse_duplicate(inventory, *rivals_relay, guid);
        inventory.edit(from).far.probe = Probe::from_this_end;
    } else {
        refuse_duplicate(inventory, from, guid);
    }
}

// The SMPs for one switch have been sent out of this port, and it now leads to another node.
bool leads_astray(const Inventory& inventory, PortId from, const wire::NodeInfo& answer) {
    const std::optional<PortId> expected = inventory[from].far.peer;
    if (!expected || expected->node == answer.node_guid) return false;
    const std::optional<DrPath>& dr_path = inventory[expected->node].dr_path;
    return dr_path && dr_path->previous == from.node;
}

void confirm_link(Inventory& inventory, PortId from, PortId to) {
    const bool unproven = !inventory[from].is_active();
    const bool far_end_must_see_for_itself = inventory[to].far.probe == Probe::from_this_end;
    for (const PortId end : {from, to})
        inventory.edit(end).far = {.probed_in = inventory.sweep_number(), .unproven = unproven};
    if (far_end_must_see_for_itself) inventory.edit(to).far.probe = Probe::from_this_end;
    inventory.connect(from, to);
}

}  // namespace

bool makes_sense(const wire::NodeInfo& answer) {
    return answer.type >= wire::NodeType::host && answer.type <= wire::NodeType::router &&
           answer.node_guid != Guid{} && answer.port_guid != Guid{} && answer.port_count > 0 &&
           answer.port_count < wire::no_route.value() && answer.arrival_port.value() <= answer.port_count &&
           (answer.arrival_port != PortNumber{0} || answer.type == wire::NodeType::switch_node);
}

void admit(Inventory& inventory, PortId from, const wire::NodeInfo& answer) {
    if (!makes_sense(answer) || answer.arrival_port == PortNumber{0}) {
        give_up_on_far_end(inventory, from, DeadEnd::nonsense);
        return;
    }
    const PortId to{answer.node_guid, answer.arrival_port};
    const bool is_as_before =
        inventory[from].far.peer == to && inventory.find_end_port(answer.port_guid) == end_port_of(answer);
    if (leads_astray(inventory, from, answer)) inventory.distrust();
    if (!is_as_before) inventory.disconnect(from);

    if (const std::optional<PortId> rival = find_rival(inventory, from, answer)) {
        inventory.disconnect(from);
        settle_dispute(inventory, from, *rival, answer);
    } else if (inventory.find(to.node) == nullptr && inventory.devices().size() >= most_devices) {
        give_up_on_far_end(inventory, from, DeadEnd::out_of_range);
    } else {
        inventory.add(answer);
        confirm_link(inventory, from, to);
        if (!is_as_before && inventory[to].read_in != inventory.sweep_number()) inventory.mark_stale(to);
    }
}

void give_up_on_far_end(Inventory& inventory, PortId from, DeadEnd reason) {
    inventory.disconnect(from);
    FarEnd& far = inventory.edit(from).far;
    far.probe = Probe::not_needed;
    far.probed_in = inventory.sweep_number();
    far.dead_end = reason;
}

}  // namespace weft::sm
