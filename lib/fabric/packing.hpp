// A fabric without its history: no vacant slots, and the nodes in the order of their GUIDs. The same nodes
// then always have the same indices, which is what counter images and topology files need.
#pragma once

#include <memory>

#include "fabric/snapshot.hpp"

namespace weft::fabric {

// Each gives its argument back if that is packed already.
std::shared_ptr<const Fabric> packed(std::shared_ptr<const Fabric> fabric);
// The fabric, the keys and the lane maps are shared with `previous` where they are the same.
std::shared_ptr<const Snapshot> packed(std::shared_ptr<const Snapshot> snapshot,
                                       const Snapshot& previous = {});

}  // namespace weft::fabric
