// Where a packet ends up, by the tables and states that the devices hold now.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "sim/hardware.hpp"
#include "wire/performance.hpp"
#include "wire/smp.hpp"

namespace weft::sim {

// A packet that failed a partition check.
struct KeyViolation {
    Lid source;
    Lid destination;
    PKey key;
};

struct Drop {
    PortIndex port;
    wire::PortCounter counter;
    std::optional<KeyViolation> violation;
};

using OnDrop = std::function<void(const Drop& drop)>;

struct PacketTrace {
    std::vector<PortIndex> exits;      // the ports that it left by, as far as it got
    std::optional<PortIndex> arrival;  // the port by which it entered the last node, if it got there
    std::optional<Drop> drop;          // if not, and a port counts that
};

// Fills in the return path on the way. Directed routes need links that are up, not Active.
PacketTrace follow_initial_path(const Hardware& hardware, PortIndex source, wire::SmpEnvelope& envelope,
                                unsigned hops);
PacketTrace follow_return_path(const Hardware& hardware, PortIndex source, const wire::SmpEnvelope& envelope,
                               unsigned hops);

// From an end port, over Active links. An SMP has no key, and passes every partition check.
PacketTrace follow_tables(const Hardware& hardware, PortIndex source, Lid destination,
                          std::optional<PKey> key);

struct Reach {
    std::size_t pairs = 0;           // of hosts' ports that have a cable
    std::size_t pairs_in_touch = 0;  // in both directions, by their LIDs and whatever their keys
};
Reach reach_among_hosts(const Hardware& hardware);

// Whether the link is Active, and both its ends let the key pass.
bool can_cross_link(const Hardware& hardware, PortIndex exit, PKey key);

// The entry of the port's table that accepts a packet with this key: the same base, and one of them full.
std::optional<std::uint16_t> accepting_index(const Port& port, PKey key);

}  // namespace weft::sim
