// Where a fabric falls short of the expected one, grouped by cause: what follows from a missing switch is no
// fault of its own. Pure, so it may run on any thread.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/events.hpp"
#include "base/problem.hpp"
#include "fabric/host_names.hpp"
#include "fabric/link_hold.hpp"
#include "health/cable_ends.hpp"
#include "topology/difference.hpp"

namespace weft::health {

struct CablingFault {
    enum class Cause : std::uint8_t {
        switch_missing,
        trunk_missing,
        cable_moved,
        link_degraded,
        rail_missing,
        rail_on_wrong_leaf
    };

    struct Cable {
        CableEnds ends;
        wire::LinkRate rate;
    };

    Cause cause{};
    Problem::Subject subject;
    std::string detail;  // "1xNDR, not 4xNDR"
    std::vector<EventPort> ports;
    std::vector<std::string> names;  // in lower case, all that people may call it by
    std::string host;                // of a missing rail
    bool slows_routes = false;       // a trunk that has lost lanes, or most of its speed

    // What accepting it does to the expected fabric.
    std::vector<fabric::PortId> unplugged;
    std::optional<Cable> plugged;

    std::string_view code() const;  // permanent, as the causes are spelt
    std::string text() const;
    bool is_called(std::string_view name) const;
};
using CablingFaults = std::vector<CablingFault>;

struct Findings {
    CablingFaults faults;                      // in the order of their causes
    std::map<std::string, unsigned> rails_up;  // of the hosts that have several, and not all up
};

// Neither fabric has vacant slots. What a person has drained or disabled may be missing.
Findings find_faults(const fabric::Fabric& expected, const fabric::Fabric& present,
                     const topology::Difference& difference, const fabric::LinkHolds& holds,
                     const fabric::HostNames& hosts);
std::vector<Problem> problems_of(const CablingFaults& faults);

}  // namespace weft::health
