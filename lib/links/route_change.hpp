// How much differs between two sets of routes. It reads every table that changed, so it runs off the loop.
#pragma once

#include "links/link_request.hpp"
#include "routing/router.hpp"

namespace weft::links {

// Their fabrics may differ. Only the switches and the LIDs that both have are counted.
RouteChange route_change(const routing::Routes& before, const routing::Routes& after);

}  // namespace weft::links
