#include "routing/tree.hpp"

#include <algorithm>
#include <limits>
#include <ranges>

namespace weft::routing {

// The fastest cable costs a few units, so that rates between its fractions differ too.
Loads::Loads(const SwitchGraph& graph, const Flows& flows) {
    constexpr std::uint64_t lowest_price = 4;
    const auto rate_of = [&](const Channel& channel) -> std::uint64_t {
        return graph.fabric()[channel.port].rate.data().bits_per_second;
    };
    std::uint64_t fastest = 0;
    for (const Channel& channel : graph.channels()) fastest = std::max(fastest, rate_of(channel));
    for (const ChannelIndex channel : graph.channels().indices()) {
        const std::uint64_t rate = rate_of(graph[channel]);
        prices.push_back(static_cast<Load>(rate == 0 ? lowest_price : lowest_price * fastest / rate));
        of.push_back(flows[channel] * prices.back());
    }
}

bool Tree::offer(SwitchIndex at, PortNumber exit) {
    const std::optional<ChannelIndex> channel = graph_->channel_at(at, exit);
    if (!channel) return false;
    const std::span<const NextHop> next_hops = next_hops_->from(at);
    const auto found = std::ranges::find(next_hops, *channel, &NextHop::channel);
    if (found != next_hops.end()) exits_[at] = &*found;
    return found != next_hops.end();
}

std::size_t Tree::recall(const Tables& tables, Lid lid) {
    if (tables.began_blank()) return 0;
    return static_cast<std::size_t>(std::ranges::count_if(
        next_hops_->senders(), [&](SwitchIndex at) { return offer(at, tables[at][lid.value()]); }));
}

void Tree::complete(const Loads& loads, Placement placement) {
    PerSwitch<Load> costs(graph_->size());
    for (const SwitchIndex at : next_hops_->senders()) {
        Load least = std::numeric_limits<Load>::max();
        const NextHop* best = exits_[at];
        for (const NextHop& hop : best != nullptr ? std::span{best, 1} : next_hops_->from(at)) {
            const Load cost = loads.of[hop.channel] + costs[hop.next];
            best = cost < least ? &hop : best;
            least = std::min(least, cost);
        }
        if (placement == Placement::scatter && exits_[at] == nullptr)
            costs[best->next] += (*hosts_)[at] * loads.prices[best->channel];
        exits_[at] = best;
        costs[at] = least;
    }
}

PerSwitch<std::uint32_t> Tree::flows() const {
    PerSwitch<std::uint32_t> flows = *hosts_;
    for (const SwitchIndex at : std::views::reverse(next_hops_->senders()))
        flows[exits_[at]->next] += flows[at];
    return flows;
}

void Tree::add_to(Loads& loads) const {
    const PerSwitch<std::uint32_t> through = flows();
    for (const SwitchIndex at : next_hops_->senders()) {
        if (through[at] > 0) loads.add(exits_[at]->channel, through[at]);
    }
}

double Tree::cost_on(const Loads& loads) const {
    const PerSwitch<std::uint32_t> through = flows();
    double cost = 0;
    for (const SwitchIndex at : next_hops_->senders()) {
        const ChannelIndex channel = exits_[at]->channel;
        cost +=
            through[at] * static_cast<double>(2 * loads.of[channel] + through[at] * loads.prices[channel]);
    }
    return cost;
}

PerSwitch<PortNumber> Tree::exits() const {
    PerSwitch<PortNumber> exits(graph_->size(), wire::no_route);
    for (const SwitchIndex at : next_hops_->senders()) exits[at] = (*graph_)[exits_[at]->channel].exit;
    return exits;
}

}  // namespace weft::routing
