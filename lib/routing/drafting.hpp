// The three ways to a set of tables: from nothing, from another manager's, and from the last plan.
#pragma once

#include <functional>
#include <optional>

#include "routing/pre_fault_routes.hpp"

namespace weft::routing {

// What a plan rested on, for the next one to build upon.
struct RouterState {
    Ranks ranks;
    Destinations destinations;
    std::shared_ptr<const PreFaultRoutes> pre_fault;
    std::size_t hosts_when_judged = 0;  // when it was last made afresh, or held against a fresh plan
    Flows flows;
};

struct Draft {
    RouterState state;
    Tables tables;
    bool is_doubtful = false;  // so much has changed that a fresh plan may be much better
};

// A switch's table, or null.
using TableSource = std::function<SharedTable(Guid node)>;

Draft draft_from_scratch(const SwitchGraph& graph, const Destinations& destinations);

// Nothing if most switches have no table.
std::optional<Draft> draft_adoption(const SwitchGraph& graph, const Destinations& destinations,
                                    const TableSource& found);

// Unless it `trusts_earlier`, every route is followed to find those that are broken.
Draft draft_repair(const SwitchGraph& graph, const Destinations& destinations,
                   const SwitchGraph& earlier_graph, const RouterState& earlier, const TableSource& in_force,
                   bool trusts_earlier);

}  // namespace weft::routing
