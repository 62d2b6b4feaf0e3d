// The devices' attributes, whole, for the snapshot.
#pragma once

#include <set>

#include "fabric/snapshot.hpp"
#include "sm/discover/inventory.hpp"

namespace weft::sm {

// Nodes that have not changed are shared with `previous`.
fabric::Attributes attributes_of(const fabric::Fabric& fabric, const Inventory& inventory,
                                 const std::set<Guid>& edited, const fabric::Snapshot& previous);

// Where nothing else can have changed.
std::shared_ptr<const fabric::Attributes> with_switch_info(
    std::shared_ptr<const fabric::Attributes> attributes, const fabric::Fabric& fabric,
    const Inventory& inventory);

}  // namespace weft::sm
