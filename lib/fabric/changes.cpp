#include "fabric/changes.hpp"

#include <algorithm>
#include <tuple>

#include "fabric/cables.hpp"

namespace weft::fabric {
namespace {

void put_in_order(PortList& ports) {
    if (!std::ranges::is_sorted(ports)) std::ranges::sort(ports);
    ports.erase(std::ranges::unique(ports).begin(), ports.end());
}

bool keeps_slot(const Fabric& before, const Fabric& after, NodeIndex index) {
    if (index.value() >= before.nodes().size()) return !after[index].is_switch();
    const auto shape = [](const Node& node) {
        return std::tie(node.guid, node.type, node.first_port, node.port_count, node.forwarding_capacity);
    };
    return shape(before[index]) == shape(after[index]);
}

auto cable_of(const Port& port) {
    return std::pair{port.peer, port.peer ? port.rate : wire::LinkRate{}};
}

bool changes_trunk(const Fabric& before, const Fabric& after, PortIndex port) {
    return after.node_of(port).is_switch() && cable_of(before[port]) != cable_of(after[port]) &&
           (joins_switches(before, port) || joins_switches(after, port));
}

}  // namespace

std::optional<FabricDelta> delta_between(const Fabric& before, const Fabric& after) {
    if (&before == &after) return FabricDelta{};
    if (before.nodes().size() > after.nodes().size() || before.manager_port() != after.manager_port())
        return std::nullopt;

    FabricDelta delta;
    for (const NodeIndex node : differences(before.nodes(), after.nodes())) {
        if (!keeps_slot(before, after, node)) return std::nullopt;
        for (const PortIndex port : after.ports_of(node)) delta.ports.push_back(port);
    }
    for (const PortIndex port : differences(before.ports(), after.ports())) {
        delta.ports.push_back(port);
        delta.changes_trunks = delta.changes_trunks || changes_trunk(before, after, port);
    }
    put_in_order(delta.ports);
    return delta;
}

bool have_same_wiring(const Fabric& one, const Fabric& other) {
    const std::optional<FabricDelta> delta = delta_between(one, other);
    const auto wiring = [](const Port& port) {
        return std::tuple{port.guid, port.lid, port.lmc, cable_of(port)};
    };
    return delta && one.nodes().size() == other.nodes().size() &&
           std::ranges::all_of(delta->ports,
                               [&](PortIndex port) { return wiring(one[port]) == wiring(other[port]); });
}

PortList links_missing_from(const Fabric& other, const Fabric& fabric) {
    const bool is_earlier = fabric.nodes().size() <= other.nodes().size();
    const auto delta = is_earlier ? delta_between(fabric, other) : delta_between(other, fabric);
    const auto rank = [&](PortIndex port) {
        return std::pair{!fabric.node_of(port).is_switch(), fabric.id_of(port)};
    };
    PortList missing;
    for (const PortIndex port : delta ? delta->ports : all_ports(fabric)) {
        const std::optional<PortIndex> peer = fabric.ports().at_or_blank(port).peer;
        if (!peer || !fabric[port].is_active() || rank(*peer) < rank(port)) continue;

        const std::optional<PortIndex> twin = other.find_port(fabric.id_of(port));
        const bool is_there = twin && other[*twin].is_active() && other[*twin].peer &&
                              other.id_of(*other[*twin].peer) == fabric.id_of(*peer);
        if (!is_there) missing.push_back(port);
    }
    return missing;
}

PortList all_ports(const Fabric& fabric) {
    PortList ports;
    ports.reserve(fabric.ports().size());
    for (const PortIndex port : fabric.ports().indices()) {
        if (fabric.node_of(port).is_present) ports.push_back(port);
    }
    return ports;
}

PortList with_peers(const Fabric& fabric, PortList ports) {
    for (const PortIndex port : PortList{ports}) {
        if (fabric[port].peer) ports.push_back(*fabric[port].peer);
    }
    put_in_order(ports);
    return ports;
}

}  // namespace weft::fabric
