// Immutable copies of the inventory, for the planners and for everyone outside the subnet manager.
#pragma once

#include <memory>
#include <vector>

#include "base/problem.hpp"
#include "fabric/snapshot.hpp"
#include "sm/discover/inventory.hpp"
#include "sm/plan.hpp"

namespace weft::sm {

// What a master has given these same nodes. Either may be null.
struct Written {
    const Plan* plan = nullptr;
    std::shared_ptr<const fabric::MulticastTables> multicast;
};

// Whatever has not changed is shared with `previous`.
std::shared_ptr<const fabric::Snapshot> snapshot_of(const Inventory& inventory, const Written& written,
                                                    const fabric::Snapshot* previous);

// After a registration sweep, which changes nothing but these tables and their tops.
std::shared_ptr<const fabric::Snapshot> with_multicast(fabric::Snapshot snapshot, const Inventory& inventory,
                                                       std::shared_ptr<const fabric::MulticastTables> tables);

// What the planners see. It is never published, and its attributes are left empty.
std::shared_ptr<const fabric::Snapshot> planning_snapshot_of(const Inventory& inventory,
                                                             const fabric::Snapshot& previous);

// For an observer, which has no plan: a virtual fabric for each key in the ports' own tables.
std::shared_ptr<const fabric::Snapshot> with_observed_partitions(fabric::Snapshot snapshot);

// Duplicates, silent nodes and the like.
std::vector<Problem> discovery_problems(const Inventory& inventory, const fabric::Fabric& fabric);

}  // namespace weft::sm
