// The cables between switches, each named by either of its ends.
#pragma once

#include <memory>
#include <vector>

#include "fabric/fabric.hpp"

namespace weft::fabric {

bool joins_switches(const Fabric& fabric, PortIndex end);
// It leads from a switch to an adapter that is a part of that switch, such as an aggregation node.
bool leads_to_built_in(const Fabric& fabric, PortIndex end);

// Of a switch, which then counts as running.
bool has_active_link(const Fabric& fabric, NodeIndex node);

// The same nodes and ports at the same indices, with those cables unplugged.
std::shared_ptr<const Fabric> without_cables(std::shared_ptr<const Fabric> fabric,
                                             const std::vector<PortIndex>& cables);

}  // namespace weft::fabric
