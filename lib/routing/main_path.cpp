#include "routing/main_path.hpp"

#include <algorithm>
#include <ranges>

namespace weft::routing {

MainPathFinder::MainPathFinder(const SwitchGraph& graph, const NextHops& next_hops,
                               const PerSwitch<std::uint32_t>& hosts)
    : graph_(graph), next_hops_(next_hops), even_flows_(graph.size()) {
    for (const SwitchIndex at : std::views::reverse(next_hops.senders())) {
        const std::span<const NextHop> exits = next_hops.from(at);
        const double share = (even_flows_[at] + hosts[at]) / static_cast<double>(exits.size());
        even_flows_[at] = share;
        if (share == 0) continue;
        for (const NextHop& hop : exits) even_flows_[hop.next] += share;
    }
}

std::vector<ChannelIndex> MainPathFinder::find(const Loads& loads) const {
    std::vector<ChannelIndex> main_path;
    for (SwitchIndex at = next_hops_.home();;) {
        const std::optional<ChannelIndex> input = least_loaded_input(at, loads);
        if (!input) return main_path;
        main_path.push_back(*input);
        at = graph_.source_of(*input);
    }
}

std::optional<ChannelIndex> MainPathFinder::least_loaded_input(SwitchIndex at, const Loads& loads) const {
    std::optional<ChannelIndex> best;
    double most_room = 0;
    for (const ChannelIndex channel : graph_.channels_from(at)) {
        const Channel& out = graph_[channel];
        const double room =
            even_flows_[out.to] / static_cast<double>(loads.of[out.reverse] + loads.prices[out.reverse]);
        if (room <= most_room) continue;
        const std::span<const NextHop> next_hops = next_hops_.from(out.to);
        if (std::ranges::find(next_hops, out.reverse, &NextHop::channel) == next_hops.end()) continue;
        best = out.reverse;
        most_room = room;
    }
    return best;
}

}  // namespace weft::routing
