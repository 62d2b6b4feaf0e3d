// The difference between two generations of a fabric. It costs as much as what has changed, since they share
// the rest.
#pragma once

#include <optional>
#include <vector>

#include "fabric/fabric.hpp"

namespace weft::fabric {

struct FabricDelta {
    PortList ports;               // that differ, or whose node does. The earlier fabric may not have them yet
    bool changes_trunks = false;  // a cable between switches has come or gone, or has another rate
};

// Nothing if the later one has been renumbered, or is seen from another port.
std::optional<FabricDelta> delta_between(const Fabric& before, const Fabric& after);

// They have the same indices, GUIDs, cables, rates and LIDs, so that one's routes are the other's.
bool have_same_wiring(const Fabric& one, const Fabric& other);

// One end of each Active link that `fabric` has and `other` does not. Of a host's link, the switch's end.
PortList links_missing_from(const Fabric& other, const Fabric& fabric);

PortList all_ports(const Fabric& fabric);  // but those of vacant slots
// Of ports in any order, which may repeat.
PortList with_peers(const Fabric& fabric, PortList ports);

}  // namespace weft::fabric
