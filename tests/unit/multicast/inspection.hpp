// A check of multicast tables that knows nothing of heights or trees. It follows packets.
#pragma once

#include <string>
#include <vector>

#include "multicast/planner.hpp"
#include "routing/router.hpp"

namespace weft::test {

// A sentence for each receiver that does not get one copy of a member's packet, each port that gets a copy
// for no reason, each branch that leads to no member, and for a credit loop among the trees and the routes.
std::vector<std::string> inspect(const routing::Routes& routes, const multicast::Trees& trees);

}  // namespace weft::test
