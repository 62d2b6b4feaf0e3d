#include "fabric/route_trace.hpp"

#include <algorithm>

namespace weft::fabric {
namespace {

std::optional<PortIndex> exit_of(const Snapshot& snapshot, NodeIndex node, Lid destination) {
    const std::shared_ptr<const ForwardingTable>& table = (*snapshot.routes)[node];
    const PortNumber number = table ? exit_for(*table, destination) : wire::no_route;
    return number == wire::no_route ? std::nullopt : snapshot.fabric->find_port(node, number);
}

// Moves `trace.last` along until the packet stops, and says why it did.
RouteEnd follow(const Snapshot& snapshot, Lid destination, RouteTrace& trace) {
    const Fabric& fabric = *snapshot.fabric;
    const std::optional<PortIndex> target = fabric.find_end_port(destination);
    while (trace.last != target) {
        const NodeIndex node = fabric[trace.last].node;
        if (fabric[node].is_switch()) {
            const auto left_here = [&](const Hop& hop) { return fabric[hop.from].node == node; };
            if (std::ranges::any_of(trace.hops, left_here)) return RouteEnd::loop;
            const std::optional<PortIndex> exit = exit_of(snapshot, node, destination);
            if (!exit) return RouteEnd::no_route;
            if (exit == trace.last) return RouteEnd::wrong_port;
            trace.last = *exit;
        } else if (!trace.hops.empty()) {
            return RouteEnd::wrong_port;
        }
        const Port& exit = fabric[trace.last];
        if (!exit.peer) return RouteEnd::link_down;
        if (!exit.is_active() || !fabric[*exit.peer].is_active()) return RouteEnd::not_active;
        trace.hops.push_back({.from = trace.last, .to = *exit.peer});
        trace.last = fabric.end_port_of(*exit.peer);
    }
    return RouteEnd::delivered;
}

}  // namespace

RouteTrace trace_route(const Snapshot& snapshot, PortIndex source, Lid destination) {
    RouteTrace trace{.last = source};
    trace.end = follow(snapshot, destination, trace);
    return trace;
}

}  // namespace weft::fabric
