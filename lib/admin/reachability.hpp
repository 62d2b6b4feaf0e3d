// Whether two ports can talk, and if not, why. It goes by what the hardware confirmed; the policy only
// lends its names. Pure, so for any thread.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "config/policy.hpp"
#include "fabric/route_trace.hpp"

namespace weft::admin {

struct Obstacle {
    std::string_view code;  // stable, for programs: "both_limited"
    std::string message;
};

// A partition that at least one of the two ports is in.
struct Standing {
    PKey pkey;                        // the base
    std::optional<std::string> name;  // nothing if the policy does not have the key
    std::optional<PKey> from_key;     // as each port holds it
    std::optional<PKey> to_key;
    bool lets_them_talk =
        false;  // by their own tables and those of the switch ports that enforce their partitions
};

struct Reachability {
    std::vector<Standing> partitions;  // by key
    std::vector<fabric::Hop> route;    // as far as a packet gets
    std::vector<fabric::Hop> route_back;
    std::vector<Obstacle> obstacles;  // none if they can talk
};

// Each is an end port, or a host's port that is not cabled.
Reachability examine_reachability(const fabric::Snapshot& snapshot, const config::Policy& policy,
                                  fabric::PortIndex from, fabric::PortIndex to);

}  // namespace weft::admin
