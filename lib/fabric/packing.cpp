#include "fabric/packing.hpp"

#include <algorithm>

namespace weft::fabric {
namespace {

bool is_packed(const Fabric& fabric, const std::vector<NodeIndex>& present) {
    return present.size() == fabric.nodes().size() && std::ranges::is_sorted(present);
}

PortList ports_of(const Fabric& fabric, const std::vector<NodeIndex>& nodes) {
    PortList ports;
    for (const NodeIndex node : nodes) {
        for (const PortIndex port : fabric.ports_of(node)) ports.push_back(port);
    }
    return ports;
}

template <class Table, class Index>
std::shared_ptr<const Table> reordered(const std::shared_ptr<const Table>& table,
                                       const std::vector<Index>& order,
                                       const std::shared_ptr<const Table>& previous = nullptr) {
    if (!table) return nullptr;
    Indexed<Index, std::ranges::range_value_t<Table>> items;
    items.reserve(order.size());
    for (const Index index : order) items.push_back((*table)[index]);
    return shared_if_same(Table{std::move(items)}, previous);
}

Fabric with_only(const Fabric& fabric, const std::vector<NodeIndex>& present) {
    PerNode<Node> nodes;
    PerPort<Port> ports;
    PerPort<PortIndex> new_index(fabric.ports().size());
    for (const NodeIndex node : present) {
        nodes.emplace_back(fabric[node]).first_port = PortIndex{ports.size()};
        for (const PortIndex port : fabric.ports_of(node)) {
            new_index[port] = PortIndex{ports.size()};
            ports.emplace_back(fabric[port]).node = NodeIndex{nodes.size() - 1};
        }
    }
    const auto moved = [&](std::optional<PortIndex> port) { return port ? new_index[*port] : port; };
    for (Port& port : ports) port.peer = moved(port.peer);
    return Fabric{std::move(nodes), std::move(ports), moved(fabric.manager_port())};
}

}  // namespace

std::shared_ptr<const Fabric> packed(std::shared_ptr<const Fabric> fabric) {
    const std::vector<NodeIndex> present = fabric->present_nodes();
    return is_packed(*fabric, present) ? std::move(fabric)
                                       : std::make_shared<const Fabric>(with_only(*fabric, present));
}

std::shared_ptr<const Snapshot> packed(std::shared_ptr<const Snapshot> snapshot, const Snapshot& previous) {
    const Fabric& fabric = *snapshot->fabric;
    const std::vector<NodeIndex> nodes = fabric.present_nodes();
    if (is_packed(fabric, nodes)) return snapshot;

    const PortList ports = ports_of(fabric, nodes);
    Snapshot next = *snapshot;
    next.fabric = shared_if_same(with_only(fabric, nodes), previous.fabric);
    next.keys = reordered(next.keys, ports, previous.keys);
    next.lane_maps = reordered(next.lane_maps, ports, previous.lane_maps);
    next.routes = reordered(next.routes, nodes);
    next.attributes = reordered(next.attributes, nodes);
    next.multicast = reordered(next.multicast, nodes);
    for (PortIndex& port : next.unread_keys) port = *next.fabric->find_port(fabric.id_of(port));
    std::ranges::sort(next.unread_keys);
    return std::make_shared<const Snapshot>(std::move(next));
}

}  // namespace weft::fabric
