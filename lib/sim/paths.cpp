#include "sim/paths.hpp"

#include <algorithm>
#include <utility>

namespace weft::sim {
namespace {

// One hop of a directed route. A switch's agent does the relaying, so a silent switch relays nothing.
void directed_hop(const Hardware& hardware, Journey& journey, PortNumber exit) {
    const PortIndex at = *std::exchange(journey.arrival, std::nullopt);
    const Node& node = hardware.node_of(at);
    const bool may_leave =
        node.is_switch() ? node.has_port(exit.value()) : journey.exits.empty() && hardware[at].number == exit;
    if (!may_leave || node.silent || !hardware[node.port(exit)].is_up()) return;
    journey.exits.push_back(node.port(exit));
    journey.arrival = hardware[node.port(exit)].peer;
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
bool cross_link(const Hardware& hardware, PortIndex exit, std::optional<PKey> key, Journey& journey) {
    using enum wire::PortCounter;
    const Port& port = hardware[exit];
    if (!port.is_active()) {
        journey.drop = {exit, xmit_discards};
    } else if (!lets_out(port, key)) {
        journey.drop = {exit, xmit_constraint_errors};
    } else {
        journey.exits.push_back(exit);
        if (!lets_in(hardware[*port.peer], key)) journey.drop = {*port.peer, rcv_constraint_errors};
    }
    return !journey.drop;
}

Journey travel(const Hardware& hardware, PortIndex source, Lid destination, std::optional<PKey> key) {
    Journey journey;
    if (key && !hardware[source].is_active()) return journey;
    PortIndex at = source;
    if (!hardware[source].answers_to(destination) && !hardware.node_of(source).is_switch()) {
        if (!cross_link(hardware, source, key, journey)) return journey;
        at = *hardware[source].peer;
    }
    while (!hardware[source].answers_to(destination) && hardware.node_of(at).is_switch()) {
        const Node& node = hardware.node_of(at);
        const PortNumber exit = node.exit_for(destination);
        if (exit == PortNumber{0}) break;
        const bool has_looped = std::ranges::find(journey.exits, node.port(exit)) != journey.exits.end();
        if (!node.has_port(exit.value()) || has_looped) {
            journey.drop = {at, wire::PortCounter::rcv_switch_relay_errors};
            return journey;
        }
        if (!cross_link(hardware, node.port(exit), key, journey)) return journey;
        at = *hardware[node.port(exit)].peer;
    }
    const Port& end = hardware[hardware.end_port_of(at)];
    if (!end.answers_to(destination) || (key && end.info.state < wire::PortState::armed)) return journey;
    if (key && !accepting_index(end, *key)) {
        journey.drop = {hardware.end_port_of(at), wire::PortCounter::rcv_constraint_errors};
    } else {
        journey.arrival = at;
    }
    return journey;
}

}  // namespace

Journey follow_initial_path(const Hardware& hardware, PortIndex source, wire::SmpEnvelope& envelope,
                            unsigned hops) {
    Journey journey{.arrival = source};
    for (unsigned hop = 1; journey.arrival && hop <= hops; ++hop) {
        directed_hop(hardware, journey, envelope.initial_path[hop]);
        if (journey.arrival) envelope.return_path[hop] = hardware[*journey.arrival].number;
    }
    return journey;
}

Journey follow_return_path(const Hardware& hardware, PortIndex source, const wire::SmpEnvelope& envelope,
                           unsigned hops) {
    Journey journey{.arrival = source};
    for (unsigned hop = hops; journey.arrival && hop > 0; --hop) {
        directed_hop(hardware, journey, envelope.return_path[hop]);
    }
    return journey;
}

Journey follow_tables(const Hardware& hardware, PortIndex source, Lid destination, std::optional<PKey> key) {
    using enum wire::PortCounter;
    Journey journey = travel(hardware, source, destination, key);
    std::optional<Drop>& drop = journey.drop;
    if (key && drop && (drop->counter == rcv_constraint_errors || drop->counter == xmit_constraint_errors)) {
        drop->violation = {hardware[source].info.lid, destination, *key};
    }
    return journey;
}

bool can_cross_link(const Hardware& hardware, PortIndex exit, PKey key) {
    Journey journey;
    return cross_link(hardware, exit, key, journey);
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
