#include "fabric/fabric.hpp"

#include <algorithm>

namespace weft::fabric {

namespace {

std::vector<std::optional<PortIndex>> owners_of_lids(const Ports& ports,
                                                     const std::vector<PortIndex>& end_ports) {
    std::vector<std::optional<PortIndex>> by_lid;
    by_lid.reserve(end_ports.size() + 1);
    for (const PortIndex index : end_ports) {
        const Port& port = ports[index];
        if (!is_unicast(port.lid)) continue;

        const std::size_t end = port.lid.value() + (std::size_t{1} << (port.lmc & 7U));
        if (end > by_lid.size()) by_lid.resize(end);
        // A port that is kept down may still show a LID that has gone to another.
        for (std::size_t lid = port.lid.value(); lid < end; ++lid) {
            if (!by_lid[lid] || port.is_active() || !ports[*by_lid[lid]].is_active()) by_lid[lid] = index;
        }
    }
    return by_lid;
}

}  // namespace

Fabric::Fabric(Nodes nodes, Ports ports, std::optional<PortIndex> manager_port)
    : nodes_(std::move(nodes)), ports_(std::move(ports)), manager_port_(manager_port) {
    index_nodes_from(NodeIndex{0});
    index_end_ports({});
}

Fabric Fabric::with(Nodes nodes, Ports ports) const {
    Fabric next = *this;
    next.nodes_ = std::move(nodes);
    next.ports_ = std::move(ports);
    next.index_nodes_from(NodeIndex{nodes_.size()});
    next.index_end_ports(ports_);
    return next;
}

void Fabric::index_nodes_from(NodeIndex first_new) {
    if (first_new.value() == nodes_.size()) return;
    NodeLookup lookup = *by_node_guid_;
    for (const NodeIndex index : IdRange<NodeIndex>{first_new.value(), nodes_.size()}) {
        lookup.slots.emplace_back(nodes_[index].guid, index);
        if (nodes_[index].is_switch()) lookup.switches.push_back(index);
    }
    std::ranges::stable_sort(lookup.slots);
    by_node_guid_ = std::make_shared<const NodeLookup>(std::move(lookup));
}

void Fabric::index_end_ports(const Ports& earlier) {
    using Entry = std::pair<Guid, PortIndex>;
    std::vector<Entry> gone;
    std::vector<Entry> come;
    EndPortLookup lookup{.of_hosts = end_ports_->of_hosts};
    for (const PortIndex index : differences(earlier, ports_)) {
        const Port& before = earlier.at_or_blank(index);
        if (before.is_end_port()) gone.emplace_back(before.guid, index);
        if (ports_[index].is_end_port()) come.emplace_back(ports_[index].guid, index);
        if (before.is_end_port() == ports_[index].is_end_port() ||
            node_of(index).type != wire::NodeType::host)
            continue;
        lookup.of_hosts = before.is_end_port() ? lookup.of_hosts - 1 : lookup.of_hosts + 1;
    }
    if (gone.empty() && come.empty()) return;
    std::ranges::sort(gone);
    std::ranges::sort(come);

    lookup.ports.reserve(end_ports().size() + come.size() - gone.size());
    lookup.guids.reserve(lookup.ports.capacity());
    const auto add = [&](const Entry& entry) {
        lookup.guids.push_back(entry.first);
        lookup.ports.push_back(entry.second);
    };
    auto next = come.begin();
    for (std::size_t place = 0; place < end_ports().size(); ++place) {
        const Entry known{end_ports_->guids[place], end_ports()[place]};
        for (; next != come.end() && *next < known; ++next) add(*next);
        if (!std::ranges::binary_search(gone, known)) add(known);
    }
    std::for_each(next, come.end(), add);
    lookup.by_lid = owners_of_lids(ports_, lookup.ports);
    end_ports_ = std::make_shared<const EndPortLookup>(std::move(lookup));
}

std::vector<NodeIndex> Fabric::present_nodes() const {
    std::vector<NodeIndex> present;
    for (const auto& [guid, index] : by_node_guid_->slots) {
        if (nodes_[index].is_present) present.push_back(index);
    }
    return present;
}

IdRange<PortIndex> Fabric::ports_of(NodeIndex index) const {
    const Node& node = nodes_[index];
    const std::size_t first = node.first_port.value();
    return {first, first + node.port_count + (node.is_switch() ? 1 : 0)};
}

std::size_t Fabric::link_count() const {
    return std::ranges::count_if(ports_, [](const Port& port) { return port.peer.has_value(); }) / 2;
}

PortIndex Fabric::end_port_of(PortIndex index) const {
    const Node& node = node_of(index);
    return node.is_switch() ? node.first_port : index;
}

std::optional<NodeIndex> Fabric::slot_of(Guid node_guid) const {
    const auto& slots = by_node_guid_->slots;
    const auto found = std::ranges::lower_bound(slots, std::pair{node_guid, NodeIndex{}});
    if (found == slots.end() || found->first != node_guid) return std::nullopt;
    return found->second;
}

std::optional<NodeIndex> Fabric::find_node(Guid node_guid) const {
    const std::optional<NodeIndex> slot = slot_of(node_guid);
    return slot && nodes_[*slot].is_present ? slot : std::nullopt;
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
    const auto found = std::ranges::lower_bound(end_ports_->guids, port_guid);
    if (found == end_ports_->guids.end() || *found != port_guid) return std::nullopt;
    return end_ports()[found - end_ports_->guids.begin()];
}

std::optional<PortIndex> Fabric::find_end_port(Lid lid) const {
    return lid.value() < end_ports_->by_lid.size() ? end_ports_->by_lid[lid.value()] : std::nullopt;
}

}  // namespace weft::fabric
