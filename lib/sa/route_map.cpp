#include "sa/route_map.hpp"

#include "fabric/cables.hpp"

namespace weft::sa {

// A switch's port 0 may state neither.
WayLimits WayLimits::of(const fabric::Port& port) {
    WayLimits limits;
    if (byte_count(port.mtu) > 0) limits.mtu = port.mtu;
    if (const BitRate rate = port.rate.nominal(); rate != BitRate{})
        limits.megabits = static_cast<std::uint32_t>(rate.bits_per_second / 1'000'000);
    return limits;
}

void RouteMap::pack() {
    const fabric::Fabric& fabric = *fabric_;
    fabric::PerNode<std::uint32_t> places(fabric.nodes().size());
    for (const fabric::NodeIndex node : fabric.switches()) {
        places[node] = static_cast<std::uint32_t>(switches_.size());
        switches_.push_back(
            {.port0 = fabric[node].first_port.value(), .port_count = fabric[node].port_count});
        if ((*routes_)[node]) switches_.back().exits = *(*routes_)[node];
    }
    links_.resize(fabric.ports().size());
    for (const fabric::PortIndex index : fabric.ports().indices()) {
        const fabric::Port& port = fabric[index];
        const bool is_port0 = port.number == PortNumber{0};
        if (!is_port0 && !(port.peer && port.is_active() && fabric[*port.peer].is_active())) continue;
        const fabric::PortIndex far = port.peer.value_or(index);
        Link& link = links_[index] = {WayLimits::of(port), far.value(), Link::To::an_end_port};
        link.limits.narrow_to(WayLimits::of(fabric[far]));
        if (fabric.node_of(far).is_switch())
            link = {link.limits, places[fabric[far].node], Link::To::a_switch};
        if (joins_switches(fabric, index)) least_trunk_mtu_ = std::min(least_trunk_mtu_, link.limits.mtu);
    }
}

std::optional<WayLimits> RouteMap::follow(fabric::PortIndex from, fabric::PortIndex to, Lid lid) {
    if (links_.empty()) pack();
    if (from == to) return WayLimits::of((*fabric_)[from]);
    const Link* link = &links_[from];
    WayLimits limits = link->limits;
    // The routes are not known, so the MTU is one that any would carry.
    if (is_provisional_) {
        limits.narrow_to(links_[to].limits);
        limits.narrow_to({.mtu = least_trunk_mtu_});
        return link->to != Link::To::nowhere && links_[to].to != Link::To::nowhere ? std::optional{limits}
                                                                                   : std::nullopt;
    }
    for (std::size_t hops = 0; link->to == Link::To::a_switch && hops < switches_.size(); ++hops) {
        const Switch& at = switches_[link->place];
        const unsigned exit =
            lid.value() < at.exits.size() ? at.exits[lid.value()].value() : wire::no_route.value();
        if (exit > at.port_count) return std::nullopt;
        link = &links_[fabric::PortIndex{at.port0 + exit}];
        limits.narrow_to(link->limits);
        if (exit == 0) return at.port0 == to.value() ? std::optional{limits} : std::nullopt;
    }
    return link->to == Link::To::an_end_port && link->place == to.value() ? std::optional{limits}
                                                                          : std::nullopt;
}

}  // namespace weft::sa
