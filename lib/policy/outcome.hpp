// Who gains and who loses what, between two policies on one fabric.
#pragma once

#include "fabric/snapshot.hpp"
#include "partition/key_plan.hpp"
#include "policy/change.hpp"
#include "policy/revision.hpp"

namespace weft::policy {

// Members, each with the key of a partition that it is to join or to leave.
using NamedMembers = std::set<std::pair<PKey, config::Selector>>;

// It refuses a policy that does not fit. With no policy before it, the comparison is with the ports' tables.
Result<Outcome> compare(const partition::Intent* before, const PolicyInForce& policy,
                        const fabric::Snapshot& seen, const partition::PKeyIndexHistory& pasts,
                        const NamedMembers& named = {});

// Ports that have left since they confirmed a change may be beyond a split, under a standby that lacks it.
void name_ports_that_left(Outcome& outcome, const fabric::Fabric& fabric);

}  // namespace weft::policy
