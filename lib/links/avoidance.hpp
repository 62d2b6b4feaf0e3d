// Which cables the routes keep off: a pure function of the fabric and the holds. The router knows nothing of
// holds. It is given a fabric without those cables, and takes that for a loss, and later for a return.
#pragma once

#include <string>
#include <vector>

#include "fabric/cables.hpp"
#include "fabric/link_hold.hpp"

namespace weft::links {

// Each cable is given by the end with the lower index, and the lists are in order.
struct Avoidance {
    std::vector<fabric::PortIndex> avoided;
    std::vector<fabric::PortIndex> needed;   // held, but the fabric would be split without them
    std::vector<fabric::PortIndex> closing;  // up, but to be disabled, so they are not activated
};

// Never splits the fabric. A held switch keeps one cable, which serves its own LID and leads nowhere else.
// `stuck` are cables that did not become Active, which carry nothing whatever is asked.
Avoidance plan_avoidance(const fabric::Fabric& fabric, const fabric::LinkHolds& holds,
                         const std::vector<fabric::PortId>& stuck = {});

// The labels of the hosts and routers on a switch, and of the manager if it runs there. An aggregation node
// is a part of its switch, and does not count.
std::vector<std::string> dependants_of(const fabric::Fabric& fabric, fabric::NodeIndex node);

}  // namespace weft::links
