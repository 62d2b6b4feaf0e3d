// Multicast routing: a pure function from a fabric and its groups to the switches' tables.
// docs/dev/routing.md tells how it works.
#pragma once

#include <memory>
#include <vector>

#include "base/problem.hpp"
#include "fabric/multicast_entries.hpp"
#include "multicast/uplink_graph.hpp"

namespace weft::multicast {

struct Loads;

// The tables, and what they were made for.
struct Trees {
    std::shared_ptr<const UplinkGraph> graph;
    std::shared_ptr<const fabric::MulticastDemand> demand;
    std::shared_ptr<const fabric::MulticastTables> tables;  // indexed as the graph's fabric is
    std::vector<Problem> problems;
    std::shared_ptr<const Loads> loads;  // the planner's own notes
};

// One tree for each MLID, in which every switch has at most one higher neighbour. So packets never loop, and
// the trees add no credit loop to routes that keep to the same ranks. Every cable of the fabric may be
// used, whatever its ports' states, since tables are written before ports turn Active.
//
// Of the previous trees, every branch stays that is sound and still needed. If the graph shares their
// uplinks, only the groups are looked at that have another list of members, or a member that has moved.
Trees plan_trees(std::shared_ptr<const UplinkGraph> graph,
                 std::shared_ptr<const fabric::MulticastDemand> demand, const Trees& previous);

// The same from tables of any origin and in any state, such as those that the switches were found to hold.
// They are indexed as the graph's fabric is, and all null for a start from nothing.
Trees adopt_trees(std::shared_ptr<const UplinkGraph> graph,
                  std::shared_ptr<const fabric::MulticastDemand> demand, fabric::MulticastTables found);

}  // namespace weft::multicast
