#include "routing/next_hops.hpp"

#include <algorithm>

namespace weft::routing {

NextHops::NextHops(const SwitchGraph& graph, const Ranks& ranks) : graph_(&graph), ranks_(&ranks) {}

// A search by breadth from the home. It misses no switch: the highest one that descends would let a higher
// neighbour descend or climb to a still higher one that does, so it is the top, to which all others can
// climb.
void NextHops::compute_for(SwitchIndex home) {
    steps_.assign(graph_->size(), Step{});
    steps_[home] = {.distance = 0, .descends = true};
    reached_.assign(1, home);
    next_hops_.clear();
    for (std::size_t done = 0; done < reached_.size();) visit(reached_[done++]);
}

void NextHops::visit(SwitchIndex at) {
    const Step here = steps_[at];
    const Rank rank = (*ranks_)[at];
    const std::size_t first = next_hops_.size();
    bool entered_from_above = false;
    for (const ChannelIndex channel : graph_->channels_from(at)) {
        const SwitchIndex neighbour = (*graph_)[channel].to;
        const bool is_above = (*ranks_)[neighbour] > rank;
        Step& there = steps_[neighbour];
        if (there.distance < here.distance) {
            if (is_above || there.descends) next_hops_.push_back({channel, neighbour});
        } else if (there.distance > here.distance && (!is_above || here.descends)) {
            if (there.distance == unreached) reached_.push_back(neighbour);
            there.distance = here.distance + 1;
            there.descends |= is_above;
            entered_from_above |= is_above;
        }
    }
    // A table cannot tell where a packet came from, so if any packet may not climb, none may.
    if (entered_from_above) {
        const auto climbs = [&](const NextHop& hop) { return (*ranks_)[hop.next] > rank; };
        next_hops_.erase(std::remove_if(next_hops_.begin() + first, next_hops_.end(), climbs),
                         next_hops_.end());
    }
    steps_[at].first_choice = static_cast<std::uint32_t>(first);
    steps_[at].choice_count = static_cast<std::uint16_t>(next_hops_.size() - first);
}

}  // namespace weft::routing
