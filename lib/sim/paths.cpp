#include "sim/paths.hpp"

#include <algorithm>
#include <utility>

namespace weft::sim {
namespace {

// One hop of a directed route. A switch's agent does the relaying, so a silent switch relays nothing.
void directed_hop(const Hardware& hardware, PacketTrace& trace, PortNumber exit) {
    const PortIndex at = *std::exchange(trace.arrival, std::nullopt);
    const Node& node = hardware.node_of(at);
    const bool may_leave =
        node.is_switch() ? node.has_port(exit.value()) : trace.exits.empty() && hardware[at].number == exit;
    if (!may_leave || node.silent || !hardware[node.port(exit)].is_up()) return;
    trace.exits.push_back(node.port(exit));
    trace.arrival = hardware[node.port(exit)].peer;
}

// A limited member may not pass itself off as a full one.
bool lets_in(const Port& port, std::optional<PKey> key) {
    return !key || !port.info.enforce_inbound ||
           std::ranges::any_of(port.pkeys, [&](PKey held) { return held == *key || held == key->as_full(); });
}

bool lets_out(const Port& port, std::optional<PKey> key) {
    return !key || !port.info.enforce_outbound || accepting_index(port, *key);
}

// Takes the packet over one link. False if it was dropped.
bool cross_link(const Hardware& hardware, PortIndex exit, std::optional<PKey> key, PacketTrace& trace) {
    using enum wire::PortCounter;
    const Port& port = hardware[exit];
    if (!port.is_active()) {
        trace.drop = {exit, xmit_discards};
    } else if (!lets_out(port, key)) {
        trace.drop = {exit, xmit_constraint_errors};
    } else {
        trace.exits.push_back(exit);
        if (!lets_in(hardware[*port.peer], key)) trace.drop = {*port.peer, rcv_constraint_errors};
    }
    return !trace.drop;
}

PacketTrace travel(const Hardware& hardware, PortIndex source, Lid destination, std::optional<PKey> key) {
    PacketTrace trace;
    if (key && !hardware[source].is_active()) return trace;
    PortIndex at = source;
    if (!hardware[source].answers_to(destination) && !hardware.node_of(source).is_switch()) {
        if (!cross_link(hardware, source, key, trace)) return trace;
        at = *hardware[source].peer;
    }
    while (!hardware[source].answers_to(destination) && hardware.node_of(at).is_switch()) {
        const Node& node = hardware.node_of(at);
        const PortNumber exit = node.exit_for(destination);
        if (exit == PortNumber{0}) break;
        const bool has_looped = std::ranges::find(trace.exits, node.port(exit)) != trace.exits.end();
        if (!node.has_port(exit.value()) || has_looped) {
            trace.drop = {at, wire::PortCounter::rcv_switch_relay_errors};
            return trace;
        }
        if (!cross_link(hardware, node.port(exit), key, trace)) return trace;
        at = *hardware[node.port(exit)].peer;
    }
    const Port& end = hardware[hardware.end_port_of(at)];
    if (!end.answers_to(destination) || (key && end.info.state < wire::PortState::armed)) return trace;
    if (key && !accepting_index(end, *key)) {
        trace.drop = {hardware.end_port_of(at), wire::PortCounter::rcv_constraint_errors};
    } else {
        trace.arrival = at;
    }
    return trace;
}

}  // namespace

PacketTrace follow_initial_path(const Hardware& hardware, PortIndex source, wire::SmpEnvelope& envelope,
                                unsigned hops) {
    PacketTrace trace{.arrival = source};
    for (unsigned hop = 1; trace.arrival && hop <= hops; ++hop) {
        directed_hop(hardware, trace, envelope.initial_path[hop]);
        if (trace.arrival) envelope.return_path[hop] = hardware[*trace.arrival].number;
    }
    return trace;
}

PacketTrace follow_return_path(const Hardware& hardware, PortIndex source, const wire::SmpEnvelope& envelope,
                               unsigned hops) {
    PacketTrace trace{.arrival = source};
    for (unsigned hop = hops; trace.arrival && hop > 0; --hop) {
        directed_hop(hardware, trace, envelope.return_path[hop]);
    }
    return trace;
}

PacketTrace follow_tables(const Hardware& hardware, PortIndex source, Lid destination,
                          std::optional<PKey> key) {
    using enum wire::PortCounter;
    PacketTrace trace = travel(hardware, source, destination, key);
    std::optional<Drop>& drop = trace.drop;
    if (key && drop && (drop->counter == rcv_constraint_errors || drop->counter == xmit_constraint_errors)) {
        drop->violation = {hardware[source].info.lid, destination, *key};
    }
    return trace;
}

bool can_cross_link(const Hardware& hardware, PortIndex exit, PKey key) {
    PacketTrace trace;
    return cross_link(hardware, exit, key, trace);
}

std::optional<std::uint16_t> accepting_index(const Port& port, PKey key) {
    if (!key.is_valid()) return std::nullopt;
    auto found = std::ranges::find(port.pkeys, key.as_full());
    if (found == port.pkeys.end() && key.is_full()) found = std::ranges::find(port.pkeys, key.as_limited());
    if (found == port.pkeys.end()) return std::nullopt;
    return static_cast<std::uint16_t>(found - port.pkeys.begin());
}

Reach reach_among_hosts(const Hardware& hardware) {
    std::vector<PortIndex> hosts = hardware.host_ports();
    std::erase_if(hosts, [&](PortIndex port) { return !hardware[port].peer; });
    const auto reaches = [&](PortIndex from, PortIndex to) {
        return is_unicast(hardware[to].info.lid) &&
               follow_tables(hardware, from, hardware[to].info.lid, {}).arrival == to;
    };
    Reach reach;
    for (std::size_t one = 0; one < hosts.size(); ++one) {
        for (std::size_t other = 0; other < one; ++other) {
            ++reach.pairs;
            if (reaches(hosts[one], hosts[other]) && reaches(hosts[other], hosts[one]))
                ++reach.pairs_in_touch;
        }
    }
    return reach;
}

}  // namespace weft::sim
