#include "fabric/fabric.hpp"

#include <algorithm>

namespace weft::fabric {

Fabric::Fabric(PerNode<Node> nodes, PerPort<Port> ports, std::optional<PortIndex> manager_port)
    : nodes_(std::move(nodes)), ports_(std::move(ports)), manager_port_(manager_port) {
    for (const NodeIndex index : nodes_.indices()) {
        if (nodes_[index].is_switch()) switches_.push_back(index);
    }
    for (const PortIndex index : ports_.indices()) {
        const Port& port = ports_[index];
        if (!port.is_end_port()) continue;
        end_ports_.push_back(index);
        if (!is_unicast(port.lid)) continue;
        const std::size_t end = port.lid.value() + (std::size_t{1} << (port.lmc & 7U));
        by_lid_.resize(std::max(by_lid_.size(), end));
        // A port that is kept down may still show a LID that has gone to another.
        for (std::size_t lid = port.lid.value(); lid < end; ++lid) {
            if (!by_lid_[lid] || port.is_active() || !ports_[*by_lid_[lid]].is_active()) by_lid_[lid] = index;
        }
    }
    std::ranges::sort(end_ports_, {}, [&](PortIndex index) { return std::pair{ports_[index].guid, index}; });
    end_port_guids_.reserve(end_ports_.size());
    for (const PortIndex index : end_ports_) end_port_guids_.push_back(ports_[index].guid);
}

IdRange<PortIndex> Fabric::ports_of(NodeIndex index) const {
    const Node& node = nodes_[index];
    const std::size_t first = node.first_port.value();
    return {first, first + node.port_count + (node.is_switch() ? 1 : 0)};
}

std::size_t Fabric::host_port_count() const {
    return std::ranges::count(end_ports_, wire::NodeType::host,
                              [&](PortIndex index) { return node_of(index).type; });
}

std::size_t Fabric::link_count() const {
    return std::ranges::count_if(ports_, [](const Port& port) { return port.peer.has_value(); }) / 2;
}

PortIndex Fabric::end_port_of(PortIndex index) const {
    const Node& node = node_of(index);
    return node.is_switch() ? node.first_port : index;
}

std::optional<NodeIndex> Fabric::find_node(Guid node_guid) const {
    const auto found = std::ranges::lower_bound(nodes_, node_guid, {}, &Node::guid);
    if (found == nodes_.end() || found->guid != node_guid) return std::nullopt;
    return NodeIndex{found - nodes_.begin()};
}

std::optional<PortIndex> Fabric::find_port(NodeIndex node, PortNumber number) const {
    const Node& owner = nodes_[node];
    const unsigned lowest = owner.is_switch() ? 0 : 1;
    if (number.value() < lowest || number.value() > owner.port_count) return std::nullopt;
    return PortIndex{owner.first_port.value() + number.value() - lowest};
}

std::optional<PortIndex> Fabric::find_port(PortId id) const {
    const std::optional<NodeIndex> node = find_node(id.node);
    return node ? find_port(*node, id.number) : std::nullopt;
}

std::optional<PortIndex> Fabric::find_end_port(Guid port_guid) const {
    const auto found = std::ranges::lower_bound(end_port_guids_, port_guid);
    if (found == end_port_guids_.end() || *found != port_guid) return std::nullopt;
    return end_ports_[found - end_port_guids_.begin()];
}

std::optional<PortIndex> Fabric::find_end_port(Lid lid) const {
    return lid.value() < by_lid_.size() ? by_lid_[lid.value()] : std::nullopt;
}

}  // namespace weft::fabric
