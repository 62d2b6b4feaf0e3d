// The devices' attributes, whole, for the snapshot.
#pragma once

#include "fabric/attributes.hpp"
#include "sm/inventory.hpp"

namespace weft::sm {

// Nodes that have not changed are shared with `previous`, which may be null or of other nodes.
fabric::Attributes attributes_of(const Inventory& inventory, const fabric::Attributes* previous);

}  // namespace weft::sm
