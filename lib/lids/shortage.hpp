// Who goes without, on a fabric that has more ports than there are LIDs.
#pragma once

#include "lids/assign.hpp"

namespace weft::lids {

// Many hosts depend on each switch and all on the manager, so those that got no LID take a host's: first from
// hosts that are not running, and the highest LID first. This happens when a switch returns to find its LID
// given away.
Assignment with_switches_first(const fabric::Fabric& fabric, Assignment assignment);

}  // namespace weft::lids
