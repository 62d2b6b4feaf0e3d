// The difference between two snapshots of a fabric.
#pragma once

#include <vector>

#include "fabric/fabric.hpp"

namespace weft::fabric {

// One end of each Active link that `fabric` has and `other` does not. Of a host's link, the switch's end.
std::vector<PortIndex> links_missing_from(const Fabric& other, const Fabric& fabric);

}  // namespace weft::fabric
