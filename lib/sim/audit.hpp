// An independent check of a managed fabric. It reads the devices' own tables, and shares no code with the
// manager or with the simulator's forwarding.
#pragma once

#include <string>
#include <vector>

#include "sim/network.hpp"

namespace weft::sim {

// One sentence for each defect, up to a hundred; nothing if the fabric is sound. It covers what a manager can
// reach: from the ports that hold one, or else from the first node, leaving out silent nodes.
std::vector<std::string> audit(const Network& network);

}  // namespace weft::sim
