// The repair of lost cables where nothing else has changed. It looks only at the routes that crossed them.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "routing/balancer.hpp"
#include "routing/tree.hpp"

namespace weft::routing {

// The two graphs have the same switches, and the ranks give every cable that is left its old direction. The
// tables were sound on the earlier one. All must outlive it.
class Detours {
public:
    Detours(const SwitchGraph& earlier, const SwitchGraph& graph, const Ranks& ranks,
            const Destinations& destinations, Tables& tables);

    // What RouteTracer::follow_all would find, given the flows on the earlier graph.
    Assignment find_broken_lids(const Flows& earlier_flows) const;

    // Mends each LID that one switch can send another way of the same length, by the least loaded of those.
    void take(Assignment& assignment);

private:
    using Route = std::vector<ChannelIndex>;

    std::optional<Route> route_on(const SwitchGraph& graph, ChannelIndex first, Lid lid) const;
    Route old_route_from(SwitchIndex at, Lid lid) const;
    std::int64_t flow_through(SwitchIndex at, Lid lid) const;
    bool descends(const SwitchGraph& graph, ChannelIndex channel) const;
    std::optional<Route> best_detour(SwitchIndex at, Lid lid, const Loads& loads) const;

    const SwitchGraph& earlier_;
    const SwitchGraph& graph_;
    const Ranks& ranks_;
    const Destinations& destinations_;
    Tables& tables_;
    std::map<Lid, std::vector<SwitchIndex>> breaks_;  // the switches that send it into a lost cable
};

}  // namespace weft::routing
