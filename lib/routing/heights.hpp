// Which turns a route may take. Every switch has a height of its own, and no route climbs after it has
// descended. A cycle of channels would have to do so at its lowest switch, so there is no credit loop.
//
// Every switch but the highest has a higher neighbour, so all can reach all, by way of the highest at worst.
#pragma once

#include <cstdint>

#include "routing/switch_graph.hpp"

namespace weft::routing {

class UsedTurns;

using Height = Id<struct HeightTag, std::uint32_t>;
using Heights = PerSwitch<Height>;

// Heights that forbid the turns that traffic between these hosts needs least.
Heights choose_heights(const SwitchGraph& graph, const PerSwitch<std::uint32_t>& hosts);

// The same, but first of all they allow the turns that are in use: all of them, if any heights do.
Heights choose_heights(const SwitchGraph& graph, const PerSwitch<std::uint32_t>& hosts, UsedTurns turns);

// The same order, except that a switch with no way up sinks below the first of its neighbours that has one.
Heights mend_heights(const SwitchGraph& graph, const Heights& earlier);

}  // namespace weft::routing
