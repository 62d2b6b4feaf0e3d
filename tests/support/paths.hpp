// Follows packets through tables, for tests that ask where routes run.
#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include "fabric/names.hpp"
#include "routing/router.hpp"

namespace weft::test {

using Path = std::vector<fabric::PortId>;

inline Lid lid_named(const fabric::Fabric& fabric, std::string_view name) {
    return fabric.lid_of(fabric::resolve_port(fabric, name).value());
}

inline fabric::NodeIndex node_named(const fabric::Fabric& fabric, std::string_view name) {
    return fabric[fabric::resolve_port(fabric, name).value()].node;
}

// The ports by which a packet goes from switch to switch. The tables must hold no forwarding loop.
inline Path path_of(const routing::Routes& routes, fabric::NodeIndex at, Lid to) {
    const fabric::Fabric& fabric = *routes.fabric;
    Path path;
    for (;;) {
        const auto exit = fabric.find_port(at, fabric::exit_for(*(*routes.tables)[at], to));
        if (!exit || !fabric[*exit].peer || !fabric.node_of(*fabric[*exit].peer).is_switch()) return path;
        path.push_back(fabric.id_of(*exit));
        at = fabric[*fabric[*exit].peer].node;
    }
}

inline std::vector<fabric::PortIndex> host_ports(const fabric::Fabric& fabric) {
    std::vector<fabric::PortIndex> ports = fabric.end_ports();
    std::erase_if(ports, [&](fabric::PortIndex port) { return fabric.node_of(port).is_switch(); });
    return ports;
}

inline Path path_between(const routing::Routes& routes, fabric::PortIndex from, fabric::PortIndex to) {
    const fabric::Fabric& fabric = *routes.fabric;
    return path_of(routes, fabric[*fabric[from].peer].node, fabric[to].lid);
}

// Each switch's table, in the order of their GUIDs.
inline std::vector<fabric::ForwardingTable> contents_of(const routing::Routes& routes) {
    std::vector<fabric::ForwardingTable> contents;
    contents.reserve(routes.fabric->switches().size());
    for (const fabric::NodeIndex node : routes.fabric->switches())
        contents.push_back(*(*routes.tables)[node]);
    return contents;
}

}  // namespace weft::test
