// The P_Key table of every end port, and of every switch port that enforces its partitions.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "base/problem.hpp"
#include "base/result.hpp"
#include "fabric/fabric.hpp"
#include "fabric/pkey_table.hpp"
#include "partition/grants.hpp"

namespace weft::partition {

// By port GUID, the last key that each index held. Ports that only ever held the default key are left out.
using PKeyIndexHistory = PagedMap<Guid, fabric::PKeyTable>;

using PlannedTables =
    Paged<fabric::PortIndex, std::optional<fabric::PKeyTable>>;  // nothing where it does not matter

struct KeyPlan {
    PlannedTables tables;
    PKeyIndexHistory changed_index_history;
    std::vector<Problem> problems;
    std::vector<fabric::PortIndex> ports_with_problems;
};

// A switch port that is up, can enforce, and does not face a known switch. It holds the keys of the port
// that it faces, or a stranger's if that port cannot be identified.
bool is_enforcing_port(const fabric::Fabric& fabric, fabric::PortIndex port);

// A port that cannot hold all its keys gets fewer, and a problem says so. Ports beyond the scope of
// the grants, which must have both ends of each link, keep their `earlier` tables.
KeyPlan plan_keys(const fabric::Fabric& fabric, const Grants& grants, const fabric::PKeyTables& held,
                  const PKeyIndexHistory& index_history, PlannedTables earlier = {});

// Refuses grants that overflow a table or claim index 0 twice, naming the port. A port on which they ask for
// nothing new is let through, or one odd port would block every edit, revocations too.
Result<> check_fit(const fabric::Fabric& fabric, const Grants& wanted, const Grants* running);

}  // namespace weft::partition
