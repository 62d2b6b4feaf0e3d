// What a caller may see. A tenant's queries are answered from an excerpt of the fabric, so no reply and no
// error can name what is not in it. The routes that admit tenants take the fabric from here, and images from
// images.hpp.
#pragma once

#include "admin/route.hpp"
#include "health/expected_fabric.hpp"
#include "history/excerpt.hpp"

namespace weft::admin {

// Null for a caller who may see everything.
history::OwnsKey tenants_keys(const api::Caller& caller);

// It gives the snapshot as it is now, without vacant slots. Call it off the loop.
using SnapshotSource = std::function<std::shared_ptr<const fabric::Snapshot>()>;
SnapshotSource snapshot_source(const Call& call);

// It gives the part of the expected fabric that has a tenant's ports that are down, which hold no keys to
// know them by. That is null for other callers, and while nothing is expected. Call it off the loop.
using LostCablesSource = std::function<health::FabricPtr()>;
LostCablesSource lost_cables_source(const Call& call);

history::CriteriaPtr visible_criteria(const Call& call);

// A tenant's has its own partitions, and the problems of the cables in its excerpt and among its lost ones.
ManagerStatus excerpt_of(const ManagerStatus& whole, const fabric::Fabric& excerpt,
                         const health::FabricPtr& lost, const history::OwnsKey& owns);

}  // namespace weft::admin
