// Flows to one host hinder each other at its own link anyway. So they had best merge early, on one path that
// flows to other hosts can keep off: the main path.
#pragma once

#include <optional>
#include <vector>

#include "routing/tree.hpp"

namespace weft::routing {

// For one home. The graph and the next hops must outlive it.
class MainPathFinder {
public:
    MainPathFinder(const SwitchGraph& graph, const NextHops& next_hops,
                   const PerSwitch<std::uint32_t>& hosts);

    // From the home outwards, the inlets with the most room.
    std::vector<ChannelIndex> find(const Loads& loads) const;

private:
    std::optional<ChannelIndex> least_loaded_input(SwitchIndex at, const Loads& loads) const;

    const SwitchGraph& graph_;
    const NextHops& next_hops_;
    PerSwitch<double> even_flows_;  // what each exit would carry home if all were used evenly
};

}  // namespace weft::routing
