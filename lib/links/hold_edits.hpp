// The rules for drain, disable and enable: a pure function from a request to the next holds, or to a refusal.
#pragma once

#include "base/result.hpp"
#include "fabric/link_hold.hpp"
#include "links/avoidance.hpp"
#include "links/link_request.hpp"

namespace weft::links {

struct HoldEdit {
    fabric::LinkHold subject;  // the cable or the switch that the request names
    fabric::LinkHolds holds;   // those of administrators, afterwards
    LinkOutcome outcome;       // as far as it is known before any routing
};

// `flaps` are the bad and flapping cables, which nobody asked to hold.
Result<HoldEdit> edit_holds(const fabric::Fabric& fabric, fabric::LinkHolds holds,
                            const fabric::LinkHolds& flaps, const LinkRequest& request, WallTime now);

// Each disabled switch with the cables that it is now seen to have.
fabric::LinkHolds with_new_far_ends(fabric::LinkHolds holds, const fabric::Fabric& fabric);

fabric::LinkHolds with_use_marked(fabric::LinkHolds holds, const fabric::Fabric& fabric,
                                  const Avoidance& avoidance);

// The ports of a hold that belong to a switch which is to be seen, but not a switch's port 0.
std::vector<fabric::PortIndex> visible_ports(const fabric::Fabric& fabric, const fabric::LinkHold& hold);

}  // namespace weft::links
