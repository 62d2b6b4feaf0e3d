// The devices' attributes, whole, for the snapshot.
#pragma once

#include "fabric/attributes.hpp"
#include "sm/discover/inventory.hpp"

namespace weft::sm {

// Nodes that have not changed are shared with `previous`, which may be null or of other nodes.
fabric::Attributes attributes_of(const Inventory& inventory, const fabric::Attributes* previous);

// Far cheaper, where nothing else can have changed.
std::shared_ptr<const fabric::Attributes> with_switch_info(
    std::shared_ptr<const fabric::Attributes> attributes, const fabric::Fabric& fabric,
    const Inventory& inventory);

}  // namespace weft::sm
