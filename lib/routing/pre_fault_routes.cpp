#include "routing/pre_fault_routes.hpp"

#include <algorithm>

namespace weft::routing {

std::vector<DirectedLink> cables_of(const SwitchGraph& graph) {
    const fabric::Fabric& fabric = graph.fabric();
    std::vector<DirectedLink> cables;
    cables.reserve(graph.channels().size());
    for (const Channel& channel : graph.channels())
        cables.push_back({fabric.id_of(channel.port), fabric.id_of(graph[channel.reverse].port),
                          fabric[channel.port].rate.data()});
    return cables;
}

void PreFaultRoutes::start_from(const SwitchGraph& graph, const Ranks& ranks) {
    cables_ = cables_of(graph);
    ranks_.clear();
    for (const SwitchIndex index : graph.switches()) ranks_[graph.guid_of(index)] = ranks[index];
    last_tables_.clear();
}

std::vector<ChannelIndex> PreFaultRoutes::new_channels(const std::vector<DirectedLink>& cables) const {
    std::vector<ChannelIndex> channels;
    auto known = cables_.begin();
    for (std::size_t index = 0; index < cables.size(); ++index) {
        while (known != cables_.end() && *known < cables[index]) ++known;
        if (known == cables_.end() || *known != cables[index]) channels.emplace_back(index);
    }
    return channels;
}

Ranks PreFaultRoutes::ranks_in(const SwitchGraph& graph) const {
    Ranks earlier(graph.size());
    for (const SwitchIndex index : graph.switches()) {
        if (const auto found = ranks_.find(graph.guid_of(index)); found != ranks_.end())
            earlier[index] = found->second;
    }
    return repair_ranks(graph, earlier);
}

SharedTable PreFaultRoutes::take_last_table(Guid returning_switch) {
    auto entry = last_tables_.extract(returning_switch);
    return entry ? std::move(entry.mapped()) : nullptr;
}

void PreFaultRoutes::note_move(Lid lid, Guid at, PortNumber from, PortNumber to) {
    if (from == wire::no_route) return;
    std::map<Guid, PortNumber>& exits = former_exits_[lid];
    if (exits.emplace(at, from).first->second == to) exits.erase(at);
    if (exits.empty()) former_exits_.erase(lid);
}

FormerExits PreFaultRoutes::former_exits(const SwitchGraph& graph) const {
    FormerExits all;
    for (const auto& [lid, exits] : former_exits_) {
        for (const auto& [guid, exit] : exits) {
            if (const std::optional<SwitchIndex> at = graph.find(guid)) all[lid].emplace_back(*at, exit);
        }
    }
    return all;
}

}  // namespace weft::routing
