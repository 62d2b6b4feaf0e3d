// The "plan" step: everything that the fabric should hold, as a pure function of what was seen and what was
// asked for. It runs off the loop.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "base/problem.hpp"
#include "fabric/job.hpp"
#include "fabric/lid_lease.hpp"
#include "fabric/snapshot.hpp"
#include "links/avoidance.hpp"
#include "partition/key_plan.hpp"
#include "partition/lane_plan.hpp"
#include "routing/router.hpp"
#include "store/state_store.hpp"

namespace weft::sm {

// What is asked of LIDs and routes.
struct Orders {
    std::uint8_t lmc = 0;
    fabric::LinkHolds holds;
    std::vector<fabric::PortId> stuck_cables;  // the last sweep could not make them Active
    std::vector<Guid> switches_without_lft;    // they do not keep what they are given
    fabric::Jobs jobs;
    std::optional<routing::Routes> routes;  // to go on from, in place of the previous plan's
};

struct PlanInputs {
    std::shared_ptr<const fabric::Snapshot> seen;
    std::shared_ptr<const partition::Intent> intent;
    std::shared_ptr<const store::Assignments> assignments;
    Orders orders;
};

struct Plan {
    PlanInputs inputs;  // without their routes. The next plan looks only at what differs from these
    std::shared_ptr<const fabric::Fabric> fabric;  // as seen, but with the LIDs that the ports are to have
    std::vector<fabric::LidLease> new_leases;
    bool lacks_lids = false;
    links::Avoidance avoidance;
    routing::Routes routes;  // their fabric has the same indices, but lacks the cables that are avoided
    partition::KeyPlan keys;
    bool isolates = false;  // not every port is a full member of the default partition and no other
    partition::KeyRecords key_records;  // to be stored before the keys are written
    std::shared_ptr<const fabric::VirtualFabrics> virtual_fabrics;
    partition::LanePlan lanes;
    std::vector<Problem> problems;

    bool has_tenants() const { return virtual_fabrics->size() > 1; }
};

// With no previous plan, the routes of `seen` are those that the switches hold, and the sound ones are kept.
Plan make_plan(const PlanInputs& inputs, const Plan* previous);

// The ports whose planned values may differ. Nothing means that every port must be compared.
std::optional<fabric::PortList> ports_that_differ(const Plan& before, const Plan& after);
// It is the same plan for a fabric that now shows it, and there is nothing to remember of it.
bool asks_nothing_new(const Plan& before, const Plan& after);

}  // namespace weft::sm
