#include "routing/bystanders.hpp"

#include <algorithm>

namespace weft::routing {

// Routes to one host merge on their way down, so those from a few switches show the channels that it depends
// on.
PerChannel<double> shares_of_bystanders(const SwitchGraph& graph, const Ranks& ranks,
                                        const Destinations& destinations, const Tables& tables,
                                        const std::vector<RailPtr>& rails) {
    constexpr std::size_t samples = 4;
    constexpr double largest_share = 0.25;
    std::vector<bool> is_in_a_job(destinations.table_size());
    for (const RailPtr& rail : rails) {
        for (const RailTraffic::Member& member : rail->members) is_in_a_job[member.lid.value()] = true;
    }
    std::vector<Destination> hosts;
    std::ranges::copy_if(destinations.all(), std::back_inserter(hosts),
                         [](const Destination& each) { return each.is_host() && each.path_bits == 0; });

    PerChannel<double> shares(graph.channels().size());
    const auto follow = [&](SwitchIndex at, const Destination& host) {
        while (const auto exit =
                   at != host.home ? graph.channel_at(at, tables[at][host.lid.value()]) : std::nullopt) {
            if (ranks[graph[*exit].to] < ranks[at])
                shares[*exit] = std::min(shares[*exit] + (largest_share / samples), largest_share);
            at = graph[*exit].to;
        }
    };
    for (std::size_t sample = 0; sample < samples; ++sample) {
        for (const Destination& host : hosts) {
            if (!is_in_a_job[host.lid.value()]) follow(hosts[sample * hosts.size() / samples].home, host);
        }
    }
    return shares;
}

}  // namespace weft::routing
