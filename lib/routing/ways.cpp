#include "routing/ways.hpp"

#include <algorithm>

namespace weft::routing {

Ways::Ways(const SwitchGraph& graph, const Heights& heights) : graph_(&graph), heights_(&heights) {}

// A search by breadth from the home. It misses no switch: the highest one that descends would let a higher
// neighbour descend or climb to a still higher one that does, so it is the top, to which all others can
// climb.
void Ways::lead_to(SwitchIndex home) {
    steps_.assign(graph_->size(), Step{});
    steps_[home] = {.distance = 0, .descends = true};
    reached_.assign(1, home);
    ways_.clear();
    for (std::size_t done = 0; done < reached_.size();) visit(reached_[done++]);
}

void Ways::visit(SwitchIndex at) {
    const Step here = steps_[at];
    const Height height = (*heights_)[at];
    const std::size_t first = ways_.size();
    bool entered_from_above = false;
    for (const ChannelIndex channel : graph_->channels_from(at)) {
        const SwitchIndex neighbour = (*graph_)[channel].to;
        const bool is_above = (*heights_)[neighbour] > height;
        Step& there = steps_[neighbour];
        if (there.distance < here.distance) {
            if (is_above || there.descends) ways_.push_back({channel, neighbour});
        } else if (there.distance > here.distance && (!is_above || here.descends)) {
            if (there.distance == unreached) reached_.push_back(neighbour);
            there.distance = here.distance + 1;
            there.descends |= is_above;
            entered_from_above |= is_above;
        }
    }
    // A table cannot tell where a packet came from, so if any packet may not climb, none may.
    if (entered_from_above) {
        const auto climbs = [&](const Way& way) { return (*heights_)[way.next] > height; };
        ways_.erase(std::remove_if(ways_.begin() + first, ways_.end(), climbs), ways_.end());
    }
    steps_[at].first_way = static_cast<std::uint32_t>(first);
    steps_[at].way_count = static_cast<std::uint16_t>(ways_.size() - first);
}

}  // namespace weft::routing
