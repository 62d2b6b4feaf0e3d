#include "sim/hardware.hpp"

#include <bit>
#include <limits>
#include <stdexcept>

#include "base/text.hpp"
#include "sim/factory_settings.hpp"

namespace weft::sim {

using wire::PhysicalState;
using wire::PortState;

std::vector<PortIndex> Node::multicast_exits(Lid mlid) const {
    using wire::MftBlock;
    const bool is_past_top = switch_info.multicast_fdb_top != Lid{} && mlid > switch_info.multicast_fdb_top;
    const std::size_t entry = std::size_t{mlid.value()} - first_multicast_lid.value();
    if (mlid < first_multicast_lid || is_past_top || entry >= switch_info.multicast_fdb_cap) return {};

    std::vector<PortIndex> exits;
    const std::size_t block = entry / MftBlock::size;
    for (auto at = multicast_blocks.lower_bound({block, 0});
         at != multicast_blocks.end() && at->first.first == block; ++at) {
        const std::size_t first_port = at->first.second * MftBlock::ports_per_position;
        for (unsigned mask = at->second.masks[entry % MftBlock::size]; mask != 0; mask &= mask - 1)
            exits.push_back(port(PortNumber{first_port + std::countr_zero(mask)}));
    }
    return exits;
}

Hardware::Hardware(Topology topology) {
    nodes_.reserve(topology.nodes.size());
    for (const NodeIndex index : topology.nodes.indices()) {
        Node& node = nodes_.emplace_back(Node{std::move(topology.nodes[index]), PortIndex{ports_.size()}});
        for (unsigned number = 0; number <= node.port_count(); ++number) {
            ports_.push_back({.node = index, .number = PortNumber{number}});
        }
        power_on(node);
        for (const PortIndex port : node.all_ports()) {
            if (!is_end_port(port)) continue;
            const PortSpec& preset = node.ports[ports_[port].number.value()];
            ports_[port].info.lid = preset.lid;
            ports_[port].info.lmc = preset.lmc;
        }
    }
    for (const NodeIndex index : nodes_.indices()) names_.emplace(nodes_[index].id, index);
    for (const NodeIndex index : nodes_.indices()) names_.emplace(nodes_[index].description, index);
    for (const NodeIndex index : nodes_.indices()) names_.emplace(nodes_[index].host_name(), index);
    for (const auto& [one, other, rate] : topology.cables) {
        plug(nodes_[one.node].port(one.port), nodes_[other.node].port(other.port), rate);
    }
}

Node& Hardware::edit(NodeIndex index) {
    if (observer_ != nullptr) observer_->before_change();
    return nodes_[index];
}

Port& Hardware::edit(PortIndex index) {
    if (observer_ != nullptr) observer_->before_change();
    return ports_[index];
}

std::optional<NodeIndex> Hardware::find_node(std::string_view name) const {
    const auto found = names_.find(name);
    return found == names_.end() ? std::nullopt : std::optional{found->second};
}

NodeIndex Hardware::node_named(std::string_view name) const {
    const auto found = find_node(name);
    if (!found) throw std::invalid_argument{fmt::format("no node is named {}", in_quotes(name))};
    return *found;
}

PortIndex Hardware::port_named(const PortName& name) const {
    const Node& node = nodes_[node_named(name.node)];
    const unsigned number = name.port.value_or(node.is_switch() ? 0 : 1);
    if (!node.has_port(number)) {
        throw std::invalid_argument{fmt::format("{} has no port {}", in_quotes(name.node), number)};
    }
    return node.port(PortNumber{number});
}

std::string Hardware::name_of(PortIndex index) const {
    return fmt::format("{}:{}", printable(node_of(index).description), ports_[index].number);
}

PortIndex Hardware::default_port() const {
    const Node& first = nodes_.at(0);
    for (const PortIndex port : first.all_ports()) {
        if (ports_[port].peer) return end_port_of(port);
    }
    return *first.all_ports().begin();
}

std::vector<PortIndex> Hardware::host_ports() const {
    std::vector<PortIndex> found;
    for (const Node& node : nodes_) {
        if (node.type != wire::NodeType::host) continue;
        for (const PortIndex port : node.all_ports()) found.push_back(port);
    }
    return found;
}

PortIndex Hardware::end_port_of(PortIndex index) const {
    const Node& node = node_of(index);
    return node.is_switch() ? node.port0 : index;
}

void Hardware::plug(PortIndex one, PortIndex other, wire::LinkRate rate, std::optional<CableId> cable) {
    for (const PortIndex end : {one, other}) {
        if (one == other || ports_[end].peer || ports_[end].number == PortNumber{0}) {
            throw std::invalid_argument{name_of(end) + " cannot take a cable"};
        }
    }
    edit(one).peer = other;
    edit(other).peer = one;
    const CableId serial = cable ? *cable : CableId{++cables_made_};
    for (const PortIndex end : {one, other}) {
        Port& port = ports_[end];
        port.rate = rate;
        port.supported_rate = best_of(port.supported_rate, rate);
        if (port.module.cable != serial) port.module = {serial};
    }
    raise_link(one);
}

void Hardware::retrain(PortIndex index, wire::LinkRate rate) {
    if (!ports_[index].peer) throw std::invalid_argument{name_of(index) + " has no cable"};
    drop_link(index, wire::LinkDownInfo::Reason::high_error_rate);
    edit(index).rate = ports_[*ports_[index].peer].rate = rate;
    raise_link(index);
}

void Hardware::unplug(PortIndex index) {
    if (!ports_[index].peer) throw std::invalid_argument{name_of(index) + " has no cable"};
    drop_link(index, wire::LinkDownInfo::Reason::cable_pulled);
    edit(*ports_[index].peer).peer.reset();
    edit(index).peer.reset();
}

void Hardware::restart_link(PortIndex index) {
    drop_link(index);
    raise_link(index);
}

void Hardware::set_disabled(PortIndex index, bool disabled) {
    drop_link(index);
    edit(index).info.physical_state = disabled ? PhysicalState::disabled : PhysicalState::polling;
    raise_link(index);
}

void Hardware::reset_port(PortIndex index) {
    if (observer_ != nullptr) observer_->before_change();
    drop_link(index);
    forget_port_info(index);
    raise_link(index);
}

void Hardware::reboot(NodeIndex index) {
    Node& node = edit(index);
    for (const PortIndex port : node.all_ports()) drop_link(port);
    power_on(node);
    for (const PortIndex port : node.all_ports()) raise_link(port);
}

void Hardware::rename(NodeIndex index, std::string description) {
    Node& node = nodes_[index];
    node.description = std::move(description);
    names_.emplace(node.description, index);
    names_.emplace(node.host_name(), index);
    if (node.model.has(Quirk::renames_silently)) return;
    for (const PortIndex port : node.all_ports()) {
        if (is_end_port(port)) notify(port, wire::TrapNumber::local_change);
    }
}

void Hardware::add_quirk(NodeIndex index, Quirk quirk) {
    Node& node = edit(index);
    node.model.quirks.insert(quirk);
    if (!node.is_switch()) return;
    const wire::SwitchInfo fresh = factory_switch_info(node);
    node.switch_info.optimized_sl_to_vl = fresh.optimized_sl_to_vl;
    if (node.switch_info.linear_fdb_top == Lid{}) node.switch_info.linear_fdb_top = fresh.linear_fdb_top;
    ports_[node.port0].info.capabilities.mask |= factory_port_info(node, PortNumber{0}).capabilities.mask;
}

void Hardware::set_is_sm(PortIndex index, bool is_sm) {
    constexpr auto bit = static_cast<std::uint32_t>(wire::Capability::is_sm);
    std::uint32_t& mask = ports_[index].info.capabilities.mask;
    mask = is_sm ? mask | bit : mask & ~bit;
    notify(index, wire::TrapNumber::local_change);
}

void Hardware::count_key_violation(PortIndex end_port) {
    std::uint16_t& count = ports_[end_port].info.pkey_violations;
    if (count < std::numeric_limits<std::uint16_t>::max()) ++count;
}

void Hardware::power_on(Node& node) {
    node.switch_info = factory_switch_info(node);
    node.forwarding.clear();
    node.lane_tables.clear();
    node.multicast_blocks.clear();
    for (const PortIndex index : node.all_ports()) {
        Port& port = ports_[index];
        forget_port_info(index);
        port.pkeys.assign(is_end_port(index) ? node.model.pkey_capacity : node.model.enforcement_capacity,
                          {});
        port.aliases.assign(is_end_port(index) ? node.model.guid_capacity : 0, {});
        if (!port.pkeys.empty()) port.pkeys[0] = default_partition.as_full();
    }
}

void Hardware::forget_port_info(PortIndex index) {
    Port& port = ports_[index];
    // The bit belongs to whoever is attached, and a reboot does not detach them.
    const auto is_sm = port.info.capabilities.mask & static_cast<std::uint32_t>(wire::Capability::is_sm);
    port.info = factory_port_info(node_of(index), port.number);
    port.info.capabilities.mask |= is_sm;
}

void Hardware::raise_link(PortIndex index) {
    const auto can_train = [&](PortIndex end) {
        return ports_[end].info.physical_state == PhysicalState::polling;
    };
    const std::optional<PortIndex> peer = ports_[index].peer;
    if (!peer || !can_train(index) || !can_train(*peer)) return;
    for (const PortIndex end : {index, *peer}) {
        Port& port = edit(end);
        port.info.state = PortState::init;
        port.info.physical_state = PhysicalState::link_up;
        show_trained_rate(port.info, port.rate,
                          best_of(port.supported_rate, node_of(end).model.supported_rate));
        note_state_change(end);
    }
}

void Hardware::drop_link(PortIndex index, wire::LinkDownInfo::Reason reason) {
    const std::optional<PortIndex> peer = ports_[index].peer;
    if (!peer || !ports_[index].is_up()) return;
    for (const PortIndex end : {index, *peer}) {
        Port& port = edit(end);
        port.down_reason = end == index ? reason : wire::LinkDownInfo::Reason::peer_down;
        port.info.state = PortState::down;
        port.info.physical_state = PhysicalState::polling;
        if (observer_ != nullptr) observer_->on_link_down(end);
        note_state_change(end);
    }
}

void Hardware::note_state_change(PortIndex index) {
    Node& node = nodes_[ports_[index].node];
    if (!node.is_switch()) return;
    node.switch_info.port_state_change = true;
    notify(node.port0, wire::TrapNumber::link_state_changed);
}

void Hardware::notify(PortIndex end_port, wire::TrapNumber number) {
    if (observer_ != nullptr) observer_->on_notice(end_port, number);
}

}  // namespace weft::sim
