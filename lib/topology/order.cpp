#include "topology/order.hpp"

#include <algorithm>
#include <cstring>

#include "fabric/cables.hpp"
#include "fabric/names.hpp"

namespace weft::topology {

using fabric::Fabric;
using fabric::NodeIndex;
using fabric::PortIndex;

std::vector<NodeIndex> in_reading_order(const Fabric& fabric) {
    std::vector<NodeIndex> order;
    fabric::PerNode<std::string> labels;
    for (const NodeIndex index : fabric.nodes().indices()) {
        order.push_back(index);
        labels.push_back(node_label(fabric[index]));
    }
    std::ranges::stable_sort(order, [&](NodeIndex one, NodeIndex other) {
        if (fabric[one].is_switch() != fabric[other].is_switch()) return fabric[one].is_switch();
        return strverscmp(labels[one].c_str(), labels[other].c_str()) < 0;
    });
    return order;
}

bool has_link(const fabric::Port& port) {
    return port.peer || (port.is_up() && port.number != PortNumber{0}) ||
           port.physical_state == wire::PhysicalState::disabled;
}

std::vector<PortIndex> every_link(const Fabric& fabric) {
    std::vector<PortIndex> links;
    fabric::PerPort<bool> is_listed(fabric.ports().size());
    for (const NodeIndex node : in_reading_order(fabric)) {
        for (const PortIndex index : fabric.ports_of(node)) {
            if (!has_link(fabric[index]) || is_listed[index]) continue;
            links.push_back(index);
            if (const auto peer = fabric[index].peer) is_listed[*peer] = true;
        }
    }
    return links;
}

std::vector<PortIndex> every_cable(const Fabric& fabric) {
    std::vector<PortIndex> cables = every_link(fabric);
    std::erase_if(cables, [&](PortIndex end) { return !fabric[end].peer || leads_to_built_in(fabric, end); });
    return cables;
}

bool is_built_in(const Fabric& fabric, NodeIndex node) {
    const std::optional<PortIndex> peer = fabric[fabric[node].first_port].peer;
    return peer && leads_to_built_in(fabric, *peer);
}

}  // namespace weft::topology
