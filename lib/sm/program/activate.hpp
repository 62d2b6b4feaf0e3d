// PortState: takes links from Init to Armed and on to Active, once their keys, settings, lanes and routes are
// set.
#pragma once

#include "sm/program/reconciler.hpp"

namespace weft::sm {

// Between switches. A running one may still have its old routes, which do not use the link.
Task<> activate_trunks(Writing& writing);
// It writes the links of hosts. Between Armed and Active it reads each switch's PortStateChange, in case a
// link has restarted since discovery.
extern const Reconciler port_state;

std::vector<PortId> inactive_trunks(Writing& writing);  // each by one end, in order
// For the next plan to avoid: those, and the ones that were stuck before and are down just now.
std::vector<PortId> stuck_cables_after(Writing& writing);
// For a new master: the cables between running switches that are not Active.
std::vector<PortId> stuck_cables_in(const fabric::Fabric& fabric);

}  // namespace weft::sm
