// A packet's way through the forwarding tables of a snapshot, cable by cable. Pure, so for any thread.
#pragma once

#include <cstdint>
#include <vector>

#include "fabric/snapshot.hpp"

namespace weft::fabric {

// One cable, in the direction of travel.
struct Hop {
    PortIndex from;
    PortIndex to;

    bool operator==(const Hop&) const = default;
};

enum class RouteEnd : std::uint8_t {
    delivered,
    no_route,    // a switch has no exit for the LID, or its table is not known
    link_down,   // the exit leads to nothing that answers
    not_active,  // the exit's link is up, but carries no data yet
    wrong_port,  // the packet reached an end port that does not have the LID
    loop,        // it came to a switch for the second time
};

struct RouteTrace {
    RouteEnd end = RouteEnd::delivered;
    PortIndex last;         // the exit that failed, or else the end port of the node where the packet ended
    std::vector<Hop> hops;  // those that it crossed; none from a port to itself

    bool is_delivered() const { return end == RouteEnd::delivered; }
};

// `source` is an end port. P_Keys play no part: PKeyTable has those rules.
RouteTrace trace_route(const Snapshot& snapshot, PortIndex source, Lid destination);

}  // namespace weft::fabric
