// Up/down routing, which says what turns a route may take. Unlike in OpenSM's updn, the root has the highest
// rank.
//
// Every switch has a rank of its own, and no route climbs after it has
// descended. A cycle of channels would have to do so at its lowest switch, so there is no credit loop.
//
// Every switch but the highest has a higher neighbour, so all can reach all, by way of the highest at worst.
#pragma once

#include <cstdint>

#include "routing/switch_graph.hpp"

namespace weft::routing {

class UsedTurns;

using Rank = Id<struct RankTag, std::uint32_t>;
using Ranks = PerSwitch<Rank>;

// Ranks that forbid the turns that traffic between these hosts needs least.
Ranks choose_ranks(const SwitchGraph& graph, const PerSwitch<std::uint32_t>& hosts);

// The same, but first of all they allow the turns that are in use: all of them, if any ranks do.
Ranks choose_ranks(const SwitchGraph& graph, const PerSwitch<std::uint32_t>& hosts, UsedTurns turns);

// The same order, except that a switch with no path up sinks below the first of its neighbours that has one.
Ranks repair_ranks(const SwitchGraph& graph, const Ranks& earlier);

}  // namespace weft::routing
