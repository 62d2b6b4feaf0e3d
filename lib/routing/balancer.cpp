#include "routing/balancer.hpp"

#include <algorithm>
#include <limits>
#include <optional>
#include <ranges>
#include <utility>

#include "routing/ways.hpp"

namespace weft::routing {
namespace {

// The pairs of hosts whose route uses a channel, times the channel's price.
using Load = std::int64_t;

// A slow cable fills sooner. The fastest costs a few units, so that rates between its fractions differ too.
PerChannel<Load> prices_by_rate(const SwitchGraph& graph) {
    constexpr std::uint64_t lowest_price = 4;
    const auto rate_of = [&](const Channel& channel) -> std::uint64_t {
        return graph.fabric()[channel.port].rate.data().bits_per_second;
    };
    std::uint64_t fastest = 0;
    for (const Channel& channel : graph.channels()) fastest = std::max(fastest, rate_of(channel));
    PerChannel<Load> prices;
    for (const Channel& channel : graph.channels()) {
        const std::uint64_t rate = rate_of(channel);
        prices.push_back(static_cast<Load>(rate == 0 ? lowest_price : lowest_price * fastest / rate));
    }
    return prices;
}

class Balancer {
public:
    Balancer(const SwitchGraph& graph, const Heights& heights, const Destinations& destinations,
             const PerSwitch<const fabric::ForwardingTable*>& earlier)
        : graph_(graph),
          destinations_(destinations),
          earlier_(earlier),
          prices_(prices_by_rate(graph)),
          ways_(graph, heights),
          loads_(graph.channels().size()),
          open_(graph.size()),
          tree_(graph.size()),
          tables_(graph.size(), fabric::ForwardingTable(destinations.table_size(), wire::no_route)) {}

    PerSwitch<fabric::ForwardingTable> run() && {
        // What stays is counted first, so that what moves finds the room that is really there.
        const bool any_earlier = std::ranges::any_of(earlier_, [](auto* table) { return table != nullptr; });
        for (const SwitchIndex home : graph_.switches()) {
            if (any_earlier) ways_.lead_to(home);
            for (const Destination& destination : destinations_.at(home)) {
                if (!any_earlier || !keep(destination)) open_[home].push_back(destination);
            }
        }
        // Neighbours in turn fill the cables that they share evenly, whatever the order of their GUIDs.
        for (const SwitchIndex first : graph_.switches()) {
            for (std::optional home{first}; home && !open_[*home].empty(); home = nearest_open()) {
                ways_.lead_to(*home);
                if (destinations_.hosts()[*home] > 0) estimate_flows();
                for (const Destination& destination : std::exchange(open_[*home], {})) complete(destination);
            }
        }
        return std::move(tables_);
    }

private:
    // Senders that see the same loads make the same choice. That suits a new LID, but would double the load
    // of one cable when they are all driven off another.
    enum class Habit : std::uint8_t { merge, scatter };

    std::optional<SwitchIndex> nearest_open() const {
        for (const SwitchIndex at : ways_.senders()) {
            if (destinations_.hosts()[at] > 0 && !open_[at].empty()) return at;
        }
        return std::nullopt;
    }

    // Counts the load of the earlier exits that can stay, and returns whether they all can.
    bool keep(const Destination& destination) {
        const std::size_t kept = recall(destination.lid);
        if (destination.is_host()) carry(+1);
        if (kept < ways_.senders().size()) return false;
        write(destination);
        return true;
    }

    void complete(const Destination& destination) {
        const bool is_new = recall(destination.lid) == 0;
        if (!destination.is_host()) {
            choose_cheapest(Habit::merge);
        } else if (is_new) {
            const std::vector<ChannelIndex> trunk = find_trunk(destination);
            // Enough to outweigh the small differences near the senders, but not one more host's traffic.
            const auto discount = static_cast<Load>(destinations_.host_count() / 4);
            for (const ChannelIndex channel : trunk) loads_[channel] -= discount * prices_[channel];
            choose_cheapest(Habit::merge);
            for (const ChannelIndex channel : trunk) loads_[channel] += discount * prices_[channel];
            carry(+1);
        } else {
            carry(-1);
            choose_cheapest(Habit::scatter);
            carry(+1);
        }
        write(destination);
    }

    // Starts the tree from the earlier exits that are still permitted, and counts them.
    std::size_t recall(Lid lid) {
        std::size_t kept = 0;
        for (const SwitchIndex at : ways_.senders()) {
            tree_[at] = nullptr;
            if (earlier_[at] == nullptr) continue;
            const std::span<const Way> ways = ways_.from(at);
            const auto found = std::ranges::find(ways, fabric::exit_for(*earlier_[at], lid),
                                                 [&](const Way& way) { return graph_[way.channel].exit; });
            if (found == ways.end()) continue;
            tree_[at] = &*found;
            ++kept;
        }
        return kept;
    }

    // Gives each switch that has no exit yet the one with the least load on the whole way home.
    void choose_cheapest(Habit habit) {
        PerSwitch<Load> costs(graph_.size());
        for (const SwitchIndex at : ways_.senders()) {
            Load least = std::numeric_limits<Load>::max();
            const Way* best = tree_[at];
            for (const Way& way : best != nullptr ? std::span{best, 1} : ways_.from(at)) {
                const Load cost = loads_[way.channel] + costs[way.next];
                best = cost < least ? &way : best;
                least = std::min(least, cost);
            }
            if (habit == Habit::scatter && tree_[at] == nullptr) {
                costs[best->next] += destinations_.hosts()[at] * prices_[best->channel];
            }
            tree_[at] = best;
            costs[at] = least;
        }
    }

    // Adds the tree's traffic, one flow from every host, to the loads, or takes it off.
    void carry(Load sign) {
        PerSwitch<std::uint32_t> flows = destinations_.hosts();
        for (const SwitchIndex at : std::views::reverse(ways_.senders())) {
            const Way* way = tree_[at];
            if (way == nullptr) continue;
            loads_[way->channel] += sign * flows[at] * prices_[way->channel];
            flows[way->next] += flows[at];
        }
    }

    // What each exit of each switch would carry home if all were used evenly.
    void estimate_flows() {
        even_flows_.assign(graph_.size(), 0);
        for (const SwitchIndex at : std::views::reverse(ways_.senders())) {
            const std::span<const Way> ways = ways_.from(at);
            const double share =
                (even_flows_[at] + destinations_.hosts()[at]) / static_cast<double>(ways.size());
            even_flows_[at] = share;
            for (const Way& way : ways) even_flows_[way.next] += share;
        }
    }

    // Flows to one host hinder each other at its own link anyway. So they had best merge early, on one path
    // that flows to other hosts can keep off: from the home outwards, the inlets with the most room.
    std::vector<ChannelIndex> find_trunk(const Destination& destination) const {
        std::vector<ChannelIndex> trunk;
        for (SwitchIndex at = ways_.home();;) {
            const std::optional<ChannelIndex> inlet = roomiest_inlet(at, destination.path_bits);
            if (!inlet) return trunk;
            trunk.push_back(*inlet);
            at = graph_[graph_[*inlet].reverse].to;
        }
    }

    // Ties go to the first after `skip` channels, which parts the LIDs of one port.
    std::optional<ChannelIndex> roomiest_inlet(SwitchIndex at, std::size_t skip) const {
        const IdRange<ChannelIndex> channels = graph_.channels_from(at);
        std::optional<ChannelIndex> best;
        double most_room = 0;
        for (std::size_t step = 0; step < channels.size(); ++step) {
            const Channel& out =
                graph_[ChannelIndex{(*channels.begin()).value() + ((step + skip) % channels.size())}];
            const double room =
                even_flows_[out.to] / static_cast<double>(loads_[out.reverse] + prices_[out.reverse]);
            if (room <= most_room) continue;
            const std::span<const Way> ways = ways_.from(out.to);
            if (std::ranges::find(ways, out.reverse, &Way::channel) == ways.end()) continue;
            best = out.reverse;
            most_room = room;
        }
        return best;
    }

    void write(const Destination& destination) {
        const std::size_t lid = destination.lid.value();
        if (!destination.absent) tables_[ways_.home()][lid] = destination.last_port.number;
        for (const SwitchIndex at : ways_.senders()) tables_[at][lid] = graph_[tree_[at]->channel].exit;
    }

    const SwitchGraph& graph_;
    const Destinations& destinations_;
    const PerSwitch<const fabric::ForwardingTable*>& earlier_;
    PerChannel<Load> prices_;
    Ways ways_;
    PerChannel<Load> loads_;
    PerSwitch<std::vector<Destination>> open_;  // by home: those that still lack exits
    PerSwitch<double> even_flows_;
    PerSwitch<const Way*> tree_;  // each switch's exit for the LID at hand
    PerSwitch<fabric::ForwardingTable> tables_;
};

}  // namespace

PerSwitch<fabric::ForwardingTable> balance(const SwitchGraph& graph, const Heights& heights,
                                           const Destinations& destinations,
                                           const PerSwitch<const fabric::ForwardingTable*>& earlier) {
    return Balancer{graph, heights, destinations, earlier}.run();
}

}  // namespace weft::routing
