// Immutable copies of the inventory, for the planners and for everyone outside the subnet manager. Each is
// made from the last and the devices that have been edited since, and shares the rest with it.
#pragma once

#include <memory>
#include <set>

#include "fabric/snapshot.hpp"
#include "sm/discover/inventory.hpp"
#include "sm/plan.hpp"

namespace weft::sm {

// What a master has given these same nodes. Either may be null.
struct Written {
    const Plan* plan = nullptr;
    std::shared_ptr<const fabric::MulticastTables> multicast;
};

class SnapshotBuilder {
public:
    SnapshotBuilder();
    explicit SnapshotBuilder(const Inventory& inventory);  // from all that it has

    // It takes the inventory's edits, so no request may be under way. The result is for the planners: it has
    // no attributes and no routes.
    const std::shared_ptr<const fabric::Snapshot>& catch_up(Inventory& inventory);
    const std::shared_ptr<const fabric::Snapshot>& seen() const { return seen_; }
    // For everyone else, after catching up.
    std::shared_ptr<const fabric::Snapshot> publish(const Inventory& inventory, const Written& written);

private:
    std::shared_ptr<const fabric::Snapshot> seen_;
    std::shared_ptr<const fabric::Snapshot> published_;
    std::set<Guid> unpublished_;  // nodes
};

// After a registration sweep, which changes nothing but these tables and their tops.
std::shared_ptr<const fabric::Snapshot> with_multicast(fabric::Snapshot snapshot, const Inventory& inventory,
                                                       std::shared_ptr<const fabric::MulticastTables> tables);

// For an observer, which has no plan: a virtual fabric for each key in the ports' own tables.
std::shared_ptr<const fabric::Snapshot> with_observed_partitions(
    fabric::Snapshot snapshot, const std::shared_ptr<const fabric::VirtualFabrics>& previous);

}  // namespace weft::sm
