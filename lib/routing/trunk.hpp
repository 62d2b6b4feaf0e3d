// Flows to one host hinder each other at its own link anyway. So they had best merge early, on one path that
// flows to other hosts can keep off: the trunk.
#pragma once

#include <optional>
#include <vector>

#include "routing/tree.hpp"

namespace weft::routing {

// For one home. The graph and the ways must outlive it.
class TrunkFinder {
public:
    TrunkFinder(const SwitchGraph& graph, const Ways& ways, const PerSwitch<std::uint32_t>& hosts);

    // From the home outwards, the inlets with the most room.
    std::vector<ChannelIndex> find(const Loads& loads) const;

private:
    std::optional<ChannelIndex> roomiest_inlet(SwitchIndex at, const Loads& loads) const;

    const SwitchGraph& graph_;
    const Ways& ways_;
    PerSwitch<double> even_flows_;  // what each exit would carry home if all were used evenly
};

}  // namespace weft::routing
