#include "routing/recollection.hpp"

#include <algorithm>

namespace weft::routing {

std::vector<Cable> cables_of(const SwitchGraph& graph) {
    const fabric::Fabric& fabric = graph.fabric();
    std::vector<Cable> cables;
    cables.reserve(graph.channels().size());
    for (const Channel& channel : graph.channels())
        cables.push_back({fabric.id_of(channel.port), fabric.id_of(graph[channel.reverse].port),
                          fabric[channel.port].rate.data()});
    return cables;
}

void Recollection::start_from(const SwitchGraph& graph, const Heights& heights) {
    cables_ = cables_of(graph);
    heights_.clear();
    for (const SwitchIndex index : graph.switches()) heights_[graph.guid_of(index)] = heights[index];
    last_tables_.clear();
}

std::vector<ChannelIndex> Recollection::new_channels(const std::vector<Cable>& cables) const {
    std::vector<ChannelIndex> channels;
    auto known = cables_.begin();
    for (std::size_t index = 0; index < cables.size(); ++index) {
        while (known != cables_.end() && *known < cables[index]) ++known;
        if (known == cables_.end() || *known != cables[index]) channels.emplace_back(index);
    }
    return channels;
}

Heights Recollection::heights_in(const SwitchGraph& graph) const {
    Heights earlier(graph.size());
    for (const SwitchIndex index : graph.switches()) {
        if (const auto found = heights_.find(graph.guid_of(index)); found != heights_.end())
            earlier[index] = found->second;
    }
    return mend_heights(graph, earlier);
}

SharedTable Recollection::take_last_table(Guid returning_switch) {
    auto entry = last_tables_.extract(returning_switch);
    return entry ? std::move(entry.mapped()) : nullptr;
}

void Recollection::note_move(Lid lid, Guid at, PortNumber from, PortNumber to) {
    if (from == wire::no_route) return;
    std::map<Guid, PortNumber>& exits = former_exits_[lid];
    if (exits.emplace(at, from).first->second == to) exits.erase(at);
    if (exits.empty()) former_exits_.erase(lid);
}

FormerExits Recollection::former_exits(const SwitchGraph& graph) const {
    FormerExits all;
    for (const auto& [lid, exits] : former_exits_) {
        for (const auto& [guid, exit] : exits) {
            if (const std::optional<SwitchIndex> at = graph.find(guid)) all[lid].emplace_back(*at, exit);
        }
    }
    return all;
}

}  // namespace weft::routing
