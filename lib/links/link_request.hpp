// What an administrator can ask about links and routes, and what comes of it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "fabric/link_hold.hpp"

namespace weft::links {

enum class LinkAction : std::uint8_t { drain, disable, enable };

struct LinkRequest {
    LinkAction action = LinkAction::drain;
    std::string port;  // as people name it; a switch means all of it
    bool dry_run = false;
    std::string requested_by;
};

// The difference between two sets of unicast tables.
struct RouteChange {
    std::size_t switches = 0;
    std::size_t blocks = 0;
    std::size_t host_routes = 0;  // entries, in all tables, for the LIDs of hosts and routers
};

struct LinkOutcome {
    std::string summary;                // "drain leaf01:3 - spine01:1"
    bool changed = false;               // false if it was so already
    std::optional<RouteChange> routes;  // nothing if a dry run cannot know
    std::vector<std::string> notes;
    std::vector<std::string> unreplicated;  // live managers that do not have it
};

struct Rebalancing {
    RouteChange routes;
    double bandwidth_before = 0;  // as routing::permutation_bandwidth gives it
    double bandwidth_after = 0;
};

}  // namespace weft::links
