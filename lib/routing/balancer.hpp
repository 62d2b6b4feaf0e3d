// Chooses among the permitted exits, one LID at a time, so that traffic between hosts spreads over the
// cables.
#pragma once

#include "fabric/forwarding.hpp"
#include "routing/destinations.hpp"
#include "routing/heights.hpp"
#include "routing/switch_graph.hpp"

namespace weft::routing {

// `earlier` has each switch's table in force, or null. Its exits are kept wherever they are still permitted.
PerSwitch<fabric::ForwardingTable> balance(const SwitchGraph& graph, const Heights& heights,
                                           const Destinations& destinations,
                                           const PerSwitch<const fabric::ForwardingTable*>& earlier);

}  // namespace weft::routing
