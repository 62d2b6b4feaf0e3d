// A host that leaves keeps its routes as far as its switch. So when it leaves or returns, one entry changes.
#pragma once

#include <optional>

#include "fabric/forwarding.hpp"
#include "routing/destinations.hpp"

namespace weft::routing {

// The tables for `after`, if it differs from `before` only by such hosts. The destinations are those of
// `before`.
std::optional<fabric::ForwardingTables> with_last_exits(fabric::ForwardingTables tables,
                                                        const Destinations& destinations,
                                                        const fabric::Fabric& before,
                                                        const fabric::Fabric& after);

}  // namespace weft::routing
