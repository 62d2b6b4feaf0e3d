// Decides what the answer to a probe means: a new node, a known one, a moved cable, or a duplicate GUID.
#pragma once

#include "sm/discover/inventory.hpp"

namespace weft::sm {

// Well past what 49,151 LIDs can address. A node that makes up switches without end stops here.
constexpr std::size_t most_devices = 100'000;

bool makes_sense(const wire::NodeInfo& answer);

// Enters the far end of `from`. A GUID that is already somewhere else is first checked there, since a cable
// may have moved, and `from` is left to be probed again. If the GUID is then still in both places, the one
// that is running stays, or else the one that was there first.
void admit(Inventory& inventory, PortId from, const wire::NodeInfo& answer);

void give_up_on_far_end(Inventory& inventory, PortId from, DeadEnd reason);

}  // namespace weft::sm
