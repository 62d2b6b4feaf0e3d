#include "fabric/builder.hpp"

#include <algorithm>

namespace weft::fabric {

void FabricBuilder::add_node(Node node) {
    Entry& entry = entries_[node.guid];
    entry.ports.resize(node.port_count + 1);
    entry.node = std::move(node);
}

Port& FabricBuilder::port(PortId id) {
    return entries_.at(id.node).ports.at(id.number.value());
}

Fabric FabricBuilder::build() const {
    PerNode<Node> nodes;
    PerPort<Port> ports;
    for (const auto& [guid, entry] : entries_) {
        const NodeIndex index{nodes.size()};
        nodes.emplace_back(entry.node).first_port = PortIndex{ports.size()};
        for (std::size_t number = entry.node.is_switch() ? 0 : 1; number < entry.ports.size(); ++number) {
            Port& added = ports.emplace_back(entry.ports[number]);
            added.node = index;
            added.number = PortNumber{number};
        }
    }

    // The GUIDs by themselves lie close together, for searching.
    std::vector<Guid> guids(nodes.size());
    std::ranges::transform(nodes, guids.begin(), &Node::guid);
    const auto index_of = [&](PortId id) {
        const Node& node = nodes[NodeIndex{std::ranges::lower_bound(guids, id.node) - guids.begin()}];
        return PortIndex{node.first_port.value() + id.number.value() - (node.is_switch() ? 0 : 1)};
    };
    for (const auto& [one, other] : cables_) {
        const PortIndex near = index_of(one);
        const PortIndex far = index_of(other);
        ports[near].peer = far;
        ports[far].peer = near;
    }
    const auto manager_port = manager_port_ ? std::optional{index_of(*manager_port_)} : std::nullopt;
    return Fabric{std::move(nodes), std::move(ports), manager_port};
}

}  // namespace weft::fabric
