// The "plan" step: everything that the fabric should hold, as a pure function of what was seen and what was
// asked for. It runs off the loop.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "base/problem.hpp"
#include "fabric/lid_lease.hpp"
#include "fabric/snapshot.hpp"
#include "links/avoidance.hpp"
#include "partition/key_plan.hpp"
#include "partition/lane_plan.hpp"
#include "routing/router.hpp"
#include "store/state_store.hpp"

namespace weft::sm {

struct Plan {
    std::shared_ptr<const fabric::Fabric> fabric;  // as seen, but with the LIDs that the ports are to have
    std::vector<fabric::LidLease> new_leases;
    std::vector<fabric::PortId> stuck_cables;  // that it was told of
    std::vector<Guid> switches_without_lft;    // likewise
    links::Avoidance avoidance;
    routing::Routes routes;  // their fabric has the same indices, but lacks the cables that are avoided
    partition::KeyPlan keys;
    bool isolates = false;  // not every port is a full member of the default partition and no other
    partition::KeyRecords key_records;  // to be stored before the keys are written
    fabric::VirtualFabrics virtual_fabrics;
    partition::LanePlan lanes;
    std::vector<Problem> problems;
};

// What is asked of LIDs and routes.
struct Orders {
    std::uint8_t lmc = 0;
    fabric::LinkHolds holds;
    std::vector<fabric::PortId> stuck_cables;  // the last sweep could not make them Active
    std::vector<Guid> switches_without_lft;    // they do not keep what they are given
    std::optional<routing::Routes> routes;     // to go on from, in place of the previous plan's
};

// With no previous plan, the routes of `seen` are those that the switches hold, and the sound ones are kept.
Plan make_plan(const fabric::Snapshot& seen, const partition::Intent& intent,
               const store::Assignments& assignments, const Orders& orders, const Plan* previous);

// Whether the two have the same indices, GUIDs, cables, rates and LIDs, so that one's routes are the other's.
bool have_same_wiring(const fabric::Fabric& one, const fabric::Fabric& other);

}  // namespace weft::sm
