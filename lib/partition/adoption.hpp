// The policy that a fabric's tables amount to.
#pragma once

#include <map>

#include "config/policy.hpp"
#include "fabric/snapshot.hpp"

namespace weft::partition {

using TablesByPort = std::map<Guid, fabric::PKeyTable>;

// An end port's table, as far as the switch port that enforces it agrees: a host's owner can write the host's
// own. Where only the switch port could be read, it is that one's.
fabric::PKeyTable usable_keys(const fabric::Snapshot& snapshot, fabric::PortIndex end_port);

// Lists every port by GUID, and names each partition after its key. Any other port is a limited member of the
// default partition.
config::Policy policy_of_tables(const TablesByPort& tables);
config::Policy policy_of_tables(const fabric::Snapshot& snapshot);

}  // namespace weft::partition
