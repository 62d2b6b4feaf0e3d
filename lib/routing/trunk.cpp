#include "routing/trunk.hpp"

#include <algorithm>
#include <ranges>

namespace weft::routing {

TrunkFinder::TrunkFinder(const SwitchGraph& graph, const Ways& ways, const PerSwitch<std::uint32_t>& hosts)
    : graph_(graph), ways_(ways), even_flows_(graph.size()) {
    for (const SwitchIndex at : std::views::reverse(ways.senders())) {
        const std::span<const Way> exits = ways.from(at);
        const double share = (even_flows_[at] + hosts[at]) / static_cast<double>(exits.size());
        even_flows_[at] = share;
        if (share == 0) continue;
        for (const Way& way : exits) even_flows_[way.next] += share;
    }
}

std::vector<ChannelIndex> TrunkFinder::find(const Loads& loads) const {
    std::vector<ChannelIndex> trunk;
    for (SwitchIndex at = ways_.home();;) {
        const std::optional<ChannelIndex> inlet = roomiest_inlet(at, loads);
        if (!inlet) return trunk;
        trunk.push_back(*inlet);
        at = graph_.source_of(*inlet);
    }
}

std::optional<ChannelIndex> TrunkFinder::roomiest_inlet(SwitchIndex at, const Loads& loads) const {
    std::optional<ChannelIndex> best;
    double most_room = 0;
    for (const ChannelIndex channel : graph_.channels_from(at)) {
        const Channel& out = graph_[channel];
        const double room =
            even_flows_[out.to] / static_cast<double>(loads.of[out.reverse] + loads.prices[out.reverse]);
        if (room <= most_room) continue;
        const std::span<const Way> ways = ways_.from(out.to);
        if (std::ranges::find(ways, out.reverse, &Way::channel) == ways.end()) continue;
        best = out.reverse;
        most_room = room;
    }
    return best;
}

}  // namespace weft::routing
