// The GUIDs that ports have beside their own.
#pragma once

#include <map>
#include <vector>

#include "base/ids.hpp"

namespace weft::fabric {

// By a port's own GUID, its table of GUIDs up to the last entry in use. An empty entry is zero, and so is
// entry 0, which stands for the port's own and cannot be set.
using AliasGuids = std::map<Guid, std::vector<Guid>>;

}  // namespace weft::fabric
