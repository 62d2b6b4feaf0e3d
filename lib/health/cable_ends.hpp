// Names a cable by where it is plugged in.
#pragma once

#include <optional>

#include "fabric/fabric.hpp"

namespace weft::health {

struct CableEnds {
    fabric::PortId one;  // a switch's port if either is, and of two the lower
    fabric::PortId other;

    // The port has a peer.
    static CableEnds of(const fabric::Fabric& fabric, fabric::PortIndex port) {
        const fabric::PortIndex first = first_end(fabric, port);
        return {fabric.id_of(first), fabric.id_of(*fabric[first].peer)};
    }

    static fabric::PortIndex first_end(const fabric::Fabric& fabric, fabric::PortIndex port) {
        const auto rank = [&](fabric::PortIndex end) {
            return std::pair{!fabric.node_of(end).is_switch(), fabric.id_of(end)};
        };
        return rank(port) < rank(*fabric[port].peer) ? port : *fabric[port].peer;
    }

    // Its first end, if the two are linked.
    std::optional<fabric::PortIndex> find_in(const fabric::Fabric& fabric) const {
        const std::optional<fabric::PortIndex> port = fabric.find_port(one);
        const bool is_linked = port && fabric[*port].peer && fabric.id_of(*fabric[*port].peer) == other;
        return is_linked ? port : std::nullopt;
    }

    auto operator<=>(const CableEnds&) const = default;
};

}  // namespace weft::health
