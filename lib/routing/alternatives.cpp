#include "routing/alternatives.hpp"

namespace weft::routing {

void Alternatives::start_on(Lid lid, SwitchIndex home) {
    lid_ = lid;
    home_ = home;
    ++starts_;
}

Alternatives::Step& Alternatives::step_at(SwitchIndex at) {
    Step& step = steps_[at];
    if (std::exchange(step.start, starts_) == starts_) return step;
    step.hops = at == home_ ? 0 : lost;
    step.descends = true;
    step.is_listed = false;
    if (const auto channel = at == home_ ? std::nullopt : graph_.channel_at(at, plain_[at][lid_.value()])) {
        const SwitchIndex next = graph_[*channel].to;
        step.descends = ranks_[next] < ranks_[at];
        step.hops = std::min(step_at(next).hops + 1, lost);
    }
    return step;
}

bool Alternatives::fits(SwitchIndex at, ChannelIndex channel) {
    const Step& here = step_at(at);
    const SwitchIndex next = graph_[channel].to;
    if ((ranks_[next] < ranks_[at]) != here.descends) return false;
    const Step& there = step_at(next);
    return here.hops != lost && there.hops + 1 == here.hops && (there.descends || !here.descends);
}

bool Alternatives::has(SwitchIndex at, PortNumber exit) {
    const std::optional<ChannelIndex> channel = graph_.channel_at(at, exit);
    return channel && fits(at, *channel);
}

std::span<const NextHop> Alternatives::from(SwitchIndex at) {
    Step& step = step_at(at);
    if (std::exchange(step.is_listed, true)) return step.exits;
    step.exits.clear();
    for (const ChannelIndex channel : graph_.channels_from(at)) {
        ++work_;
        if (!fits(at, channel)) continue;
        step.exits.push_back({channel, graph_[channel].to});
        if (graph_[channel].exit == plain_[at][lid_.value()])
            std::swap(step.exits.front(), step.exits.back());
    }
    return step.exits;
}

}  // namespace weft::routing
