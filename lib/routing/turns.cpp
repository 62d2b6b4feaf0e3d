#include "routing/turns.hpp"

#include <algorithm>

#include "base/parallel.hpp"

namespace weft::routing {

UsedTurns::UsedTurns(const SwitchGraph& graph, const Destinations& destinations, const Tables& tables)
    : graph_(graph), first_places_{0}, counts_(graph.size()) {
    for (const SwitchIndex at : graph.switches()) {
        const std::size_t cables = graph.channels_from(at).size();
        first_places_.push_back(first_places_.back() + cables * cables);
    }
    uses_.resize(first_places_.back());
    const std::span<const Destination> all = destinations.all();
    const auto of_share = [&](std::size_t first, std::size_t end) {
        return uses_by(all.subspan(first, end - first), destinations, tables);
    };
    for (const std::vector<std::uint8_t>& share : in_shares(all.size(), all.size() * graph.size(), of_share))
        std::ranges::transform(uses_, share, uses_.begin(), std::bit_or{});
    for (const SwitchIndex at : graph.switches()) {
        for (std::size_t place = first_places_[at.value()]; place < first_places_[at.value() + 1]; ++place)
            count(at, uses_[place], +1);
    }
}

std::vector<std::uint8_t> UsedTurns::uses_by(std::span<const Destination> some,
                                             const Destinations& destinations, const Tables& tables) const {
    std::vector<std::uint8_t> uses(first_places_.back());
    PerSwitch<std::optional<ChannelIndex>> exits(graph_.size());
    PerSwitch<Lid> passed_for(graph_.size());
    const auto mark_turn_after = [&](ChannelIndex channel, Use use) {
        const Channel& in = graph_[channel];
        if (exits[in.to] && exits[in.to] != in.reverse)
            uses[place_of(in.to, in.reverse, *exits[in.to])] |= use;
    };
    for (const Destination& destination : some) {
        const Lid lid = destination.lid;
        for (const SwitchIndex at : graph_.switches())
            exits[at] = graph_.channel_at(at, tables[at][lid.value()]);
        for (const SwitchIndex start : graph_.switches()) {
            if (exits[start]) mark_turn_after(*exits[start], by_any);
            if (!destination.is_host() || destinations.hosts()[start] == 0) continue;
            for (SwitchIndex at = start; exits[at] && std::exchange(passed_for[at], lid) != lid;
                 at = graph_[*exits[at]].to)
                mark_turn_after(*exits[at], by_hosts);
        }
    }
    return uses;
}

std::size_t UsedTurns::place_of(SwitchIndex at, ChannelIndex one, ChannelIndex other) const {
    const IdRange<ChannelIndex> channels = graph_.channels_from(at);
    const std::size_t first = (*channels.begin()).value();
    return first_places_[at.value()] + (std::min(one, other).value() - first) * channels.size() +
           (std::max(one, other).value() - first);
}

void UsedTurns::count(SwitchIndex at, std::uint8_t use, int sign) {
    if ((use & by_hosts) != 0) counts_[at].first += static_cast<std::uint32_t>(sign);
    if (use != 0) counts_[at].second += static_cast<std::uint32_t>(sign);
}

void UsedTurns::withdraw(SwitchIndex index) {
    for (const ChannelIndex channel : graph_.channels_from(index)) {
        const Channel& out = graph_[channel];
        for (const ChannelIndex other : graph_.channels_from(out.to))
            count(out.to, std::exchange(uses_[place_of(out.to, out.reverse, other)], 0), -1);
    }
}

}  // namespace weft::routing
