#include <array>

#include "base/task_group.hpp"
#include "sm/writing.hpp"

namespace weft::sm {
namespace {

using fabric::PortIndex;
using wire::PortState;

bool is_ready(const Writing& writing, PortIndex port) {
    return writing.is_writable(port) && writing.fabric().lid_of(port) != Lid{} &&
           has_planned_keys(writing, port) && has_planned_settings(writing, port) &&
           has_planned_lanes(writing, port) && has_planned_routes(writing, writing.fabric()[port].node) &&
           // What was read in an earlier pass may be of a node that has rebooted since.
           (writing.record_of(port).is_active() ||
            writing.record_of(port).read_in == writing.access.inventory().pass());
}

// True if the port is in that state or beyond it afterwards.
Task<bool> advance(Writing& writing, PortIndex port, PortState state) {
    const PortRecord& record = writing.record_of(port);
    if (record.state() >= state) co_return true;
    if (!record.is_up()) co_return false;
    const PortId id = writing.fabric().id_of(port);
    const wire::PortInfo wanted = planned_port_info(writing, port, state);
    const Result<> written = co_await writing.access.write_port(id, wanted);
    // A Set that is sent again is refused if the first one worked, and a port in Armed may go on by itself.
    if (!written && written.error().code == ErrorCode::refused) co_await writing.access.read_port(id);
    if (record.state() >= state) co_return true;

    writing.check(port,
                  written ? fail(ErrorCode::refused, "it did not become {}", to_string(state)) : written);
    co_return false;
}

// Neither end may turn Active before both are Armed. A switch's port 0 is both ends of its own link.
Task<> activate_link(Writing& writing, PortIndex port) {
    const std::array ends{port, writing.fabric()[port].peer.value_or(port)};
    for (const PortState state : {PortState::armed, PortState::active}) {
        for (const PortIndex end : ends) {
            const bool advanced = co_await advance(writing, end, state);
            if (!advanced) co_return;
        }
    }
    for (const PortIndex end : ends) writing.record_of(end).restarts = 0;
}

}  // namespace

Task<> activate_links(Writing& writing) {
    const fabric::Fabric& fabric = writing.fabric();
    std::vector<PortIndex> inner;
    std::vector<PortIndex> to_hosts;
    for (const PortIndex port : fabric.ports().indices()) {
        const bool is_enhanced_port0 =
            fabric[port].number == PortNumber{0} && fabric.node_of(port).enhanced_port0;
        if (!is_enhanced_port0 && !(fabric[port].peer && port < *fabric[port].peer)) continue;
        const PortIndex peer = fabric[port].peer.value_or(port);
        if (fabric[port].is_active() && fabric[peer].is_active()) continue;
        if (!is_ready(writing, port) || !is_ready(writing, peer)) continue;
        (fabric.node_of(port).is_switch() && fabric.node_of(peer).is_switch() ? inner : to_hosts)
            .push_back(port);
    }
    inner = writing.spread(inner);
    to_hosts = writing.spread(to_hosts);

    // Hosts come last, so that their first packets find the whole way open.
    const auto step = [&](PortIndex port) { return activate_link(writing, port); };
    co_await for_each_concurrently(inner, task_width, step);
    co_await for_each_concurrently(to_hosts, task_width, step);
}

}  // namespace weft::sm
