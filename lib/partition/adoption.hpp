// The policy that a fabric's tables amount to.
#pragma once

#include "config/policy.hpp"
#include "fabric/snapshot.hpp"

namespace weft::partition {

bool holds_tenants_keys(const fabric::Snapshot& snapshot);

// Lists every port by GUID, and names each partition after its key. Of a base that a table holds twice, full
// wins. A key counts only as far as the switch port that enforces it agrees, since a host's owner can write
// the host's own table. Ports that come later are limited members of the default partition.
config::Policy policy_of_tables(const fabric::Snapshot& snapshot);

}  // namespace weft::partition
