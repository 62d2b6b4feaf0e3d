// Unicast routing: a pure function from a fabric to its switches' tables. docs/dev/routing.md tells how.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "base/problem.hpp"
#include "fabric/fabric.hpp"
#include "fabric/forwarding.hpp"
#include "routing/check.hpp"

namespace weft::routing {

struct JobLayout;
struct RouterState;

// The tables that are in force, and the fabric that they were made for.
struct Routes {
    std::shared_ptr<const fabric::Fabric> fabric;
    std::shared_ptr<const fabric::ForwardingTables> tables;
    std::vector<Problem> problems;
    // Of switches. No route climbs after it has descended. Whatever else keeps to these adds no credit loop.
    std::shared_ptr<const fabric::PerNode<std::uint32_t>> ranks;
    std::shared_ptr<const RouterState> state;  // the router's own notes, without which it starts afresh
    Verdict verdict;
    std::shared_ptr<const JobLayout> job_layout;  // null if these are the plain routes
};

// Every LID is reachable from every switch, with no credit loop on one virtual lane. Every cable of the
// fabric is used, whatever its ports' states, since routes are written before ports turn Active. End ports
// without a LID are left out. `previous` is null the first time.
//
// After a loss, only the routes that must move do, and they go back when it is mended. A new cable draws its
// share of routes. The LID of a host that left stays routed as far as its switch, so that a reboot changes
// one table.
Routes route(std::shared_ptr<const fabric::Fabric> fabric, const Routes* previous);

// The same, from the tables that the switches were found to hold, with null for none. Every route stays that
// arrives and keeps to the ranks that fit those tables best.
Routes adopt_routes(std::shared_ptr<const fabric::Fabric> fabric, const fabric::ForwardingTables& found);

}  // namespace weft::routing
