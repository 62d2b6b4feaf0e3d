#include "routing/detours.hpp"

namespace weft::routing {

Detours::Detours(const SwitchGraph& earlier, const SwitchGraph& graph, const Ranks& ranks,
                 const Destinations& destinations, Tables& tables)
    : earlier_(earlier), graph_(graph), ranks_(ranks), destinations_(destinations), tables_(tables) {
    for (const SwitchIndex at : graph.switches()) {
        for (const ChannelIndex channel : earlier.channels_from(at)) {
            if (graph.channel_at(at, earlier[channel].exit)) continue;
            for (const Destination& destination : destinations.all()) {
                if (destination.home != at && tables[at][destination.lid.value()] == earlier[channel].exit)
                    breaks_[destination.lid].push_back(at);
            }
        }
    }
}

// Nothing if it meets a lost cable.
std::optional<Detours::Route> Detours::route_on(const SwitchGraph& graph, ChannelIndex first, Lid lid) const {
    const SwitchIndex home = destinations_.find(lid)->home;
    Route route{first};
    for (SwitchIndex at = graph[first].to; at != home; at = graph[route.back()].to) {
        const std::optional<ChannelIndex> next = graph.channel_at(at, tables_[at][lid.value()]);
        if (!next || route.size() == graph.size()) return std::nullopt;
        route.push_back(*next);
    }
    return route;
}

Detours::Route Detours::old_route_from(SwitchIndex at, Lid lid) const {
    return route_on(earlier_, *earlier_.channel_at(at, tables_[at][lid.value()]), lid).value_or(Route{});
}

// One from each host whose route gets that far.
std::int64_t Detours::flow_through(SwitchIndex at, Lid lid) const {
    if (!destinations_.find(lid)->is_host()) return 0;
    std::int64_t flow = 0;
    std::vector<SwitchIndex> senders{at};
    for (std::size_t done = 0; done < senders.size(); ++done) {
        flow += destinations_.hosts()[senders[done]];
        for (const ChannelIndex channel : graph_.channels_from(senders[done])) {
            const Channel& out = graph_[channel];
            if (tables_[out.to][lid.value()] == graph_[out.reverse].exit) senders.push_back(out.to);
        }
    }
    return flow;
}

Assignment Detours::find_broken_lids(const Flows& earlier_flows) const {
    Assignment assignment{.is_open = std::vector<bool>(destinations_.table_size())};
    Flows flows = earlier_flows;
    for (const auto& [lid, switches] : breaks_) {
        assignment.is_open[lid.value()] = true;
        for (const SwitchIndex at : switches) {
            const std::int64_t lost = flow_through(at, lid);
            for (const ChannelIndex channel : old_route_from(at, lid)) flows[channel] -= lost;
        }
    }
    assignment.flows.reserve(graph_.channels().size());
    for (const SwitchIndex at : graph_.switches()) {
        for (const ChannelIndex channel : graph_.channels_from(at))
            assignment.flows.push_back(flows[*earlier_.channel_at(at, graph_[channel].exit)]);
    }
    return assignment;
}

bool Detours::descends(const SwitchGraph& graph, ChannelIndex channel) const {
    return ranks_[graph[channel].to] < ranks_[graph.source_of(channel)];
}

std::optional<Detours::Route> Detours::best_detour(SwitchIndex at, Lid lid, const Loads& loads) const {
    const Route old = old_route_from(at, lid);
    std::optional<Route> best;
    Load least = 0;
    for (const ChannelIndex first : graph_.channels_from(at)) {
        std::optional<Route> route = route_on(graph_, first, lid);
        if (!route || route->size() != old.size()) continue;
        // Packets that have descended to this switch may not climb again.
        const bool keeps_to_ranks = descends(graph_, first)
                                        ? route->size() == 1 || descends(graph_, (*route)[1])
                                        : !descends(earlier_, old.front());
        Load load = 0;
        for (const ChannelIndex channel : *route) load += loads.of[channel];
        if (!keeps_to_ranks || (best && load >= least)) continue;
        best = std::move(route);
        least = load;
    }
    return best;
}

void Detours::take(Assignment& assignment) {
    Loads loads{graph_, assignment.flows};
    for (const auto& [lid, switches] : breaks_) {
        const SwitchIndex at = switches.front();
        const std::optional<Route> detour = switches.size() == 1 ? best_detour(at, lid, loads) : std::nullopt;
        if (!detour) continue;

        const std::int64_t flow = flow_through(at, lid);
        for (const ChannelIndex channel : *detour) {
            loads.add(channel, flow);
            assignment.flows[channel] += flow;
        }
        tables_.set(at, lid, graph_[detour->front()].exit);
        assignment.is_open[lid.value()] = false;
    }
}

}  // namespace weft::routing
