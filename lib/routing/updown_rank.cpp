#include "routing/updown_rank.hpp"

#include <algorithm>
#include <optional>
#include <queue>
#include <tuple>
#include <utility>
#include <vector>

#include "routing/transit.hpp"
#include "routing/turns.hpp"

namespace weft::routing {
namespace {

// Hands out ranks from the bottom, by peeling switches off the graph one at a time. Peeling a switch
// forbids the turns through it between those that remain, so they must hold together without it.
class Peeler {
public:
    explicit Peeler(const SwitchGraph& graph)
        : graph_(graph), states_(graph.size(), State::free), ranks_(graph.size()) {}

    // Peels the switch of the least cost that can be spared, and returns it. One must remain.
    template <class Cost>
    SwitchIndex peel_cheapest(const Cost& cost_of) {
        for (;;) {
            std::optional<SwitchIndex> cheapest;
            for (const SwitchIndex index : graph_.switches()) {
                if (states_[index] != State::free) continue;
                if (!cheapest || cost_of(index) < cost_of(*cheapest)) cheapest = index;
            }
            if (can_spare(*cheapest)) {
                peel(*cheapest);
                return *cheapest;
            }
            states_[*cheapest] = State::needed;
        }
    }

    bool finished() const { return peeled_ == graph_.size(); }
    const Ranks& ranks() const { return ranks_; }

private:
    enum class State : std::uint8_t { free, needed, peeled };

    void peel(SwitchIndex index) {
        states_[index] = State::peeled;
        ranks_[index] = Rank{peeled_++};
        // A switch is needed until the last of those behind it goes, and that one is its neighbour.
        for (const ChannelIndex channel : graph_.channels_from(index)) {
            State& state = states_[graph_[channel].to];
            if (state == State::needed) state = State::free;
        }
    }

    // Whether its remaining neighbours reach each other without it.
    bool can_spare(SwitchIndex index) const {
        enum class Mark : std::uint8_t { none, sought, seen };
        PerSwitch<Mark> marks(graph_.size(), Mark::none);
        std::vector<SwitchIndex> found;
        std::size_t missing = 0;
        marks[index] = Mark::seen;
        for (const ChannelIndex channel : graph_.channels_from(index)) {
            const SwitchIndex neighbour = graph_[channel].to;
            if (states_[neighbour] == State::peeled || marks[neighbour] != Mark::none) continue;
            if (found.empty()) {
                marks[neighbour] = Mark::seen;
                found.push_back(neighbour);
            } else {
                marks[neighbour] = Mark::sought;
                ++missing;
            }
        }
        for (std::size_t done = 0; missing > 0 && done < found.size(); ++done) {
            for (const ChannelIndex channel : graph_.channels_from(found[done])) {
                const SwitchIndex next = graph_[channel].to;
                if (states_[next] == State::peeled || marks[next] == Mark::seen) continue;
                if (std::exchange(marks[next], Mark::seen) == Mark::sought) --missing;
                found.push_back(next);
            }
        }
        return missing == 0;
    }

    const SwitchGraph& graph_;
    PerSwitch<State> states_;
    Ranks ranks_;
    std::size_t peeled_ = 0;
};

// From the top down: the next is the highest of those that are cabled to one above.
Ranks hang_from(SwitchIndex top, const SwitchGraph& graph, const Ranks& earlier) {
    std::priority_queue<std::tuple<bool, Rank, SwitchIndex>> candidates;
    for (const SwitchIndex index : graph.switches()) candidates.emplace(index == top, earlier[index], index);
    Ranks ranks(graph.size());
    PerSwitch<bool> has_uplink(graph.size());
    PerSwitch<bool> is_placed(graph.size());
    for (std::size_t left = graph.size(); left > 0;) {
        const SwitchIndex index = std::get<SwitchIndex>(candidates.top());
        candidates.pop();
        if (is_placed[index]) continue;
        is_placed[index] = true;
        ranks[index] = Rank{--left};
        for (const ChannelIndex channel : graph.channels_from(index)) {
            const SwitchIndex neighbour = graph[channel].to;
            if (!has_uplink[neighbour] && !is_placed[neighbour])
                candidates.emplace(true, earlier[neighbour], neighbour);
            has_uplink[neighbour] = true;
        }
    }
    return ranks;
}

}  // namespace

Ranks choose_ranks(const SwitchGraph& graph, const PerSwitch<std::uint32_t>& hosts) {
    Transit transit{graph, hosts};
    // Of equals, the best cabled stays longest: routes with no other path will meet there.
    const auto cost_of = [&](SwitchIndex index) {
        return std::pair{transit.through(index), graph.channels_from(index).size()};
    };
    Peeler peeler{graph};
    while (!peeler.finished()) transit.withdraw(peeler.peel_cheapest(cost_of));
    return peeler.ranks();
}

Ranks choose_ranks(const SwitchGraph& graph, const PerSwitch<std::uint32_t>& hosts, UsedTurns turns) {
    Transit transit{graph, hosts};
    const auto cost_of = [&](SwitchIndex index) {
        return std::tuple{turns.in(index), transit.through(index), graph.channels_from(index).size()};
    };
    Peeler peeler{graph};
    while (!peeler.finished()) {
        const SwitchIndex peeled = peeler.peel_cheapest(cost_of);
        transit.withdraw(peeled);
        turns.withdraw(peeled);
    }
    return peeler.ranks();
}

// The highest switch has a neighbour that could stand in for it, and if the cable between the two is the one
// that was lost, that may be the better top.
Ranks repair_ranks(const SwitchGraph& graph, const Ranks& earlier) {
    std::vector<SwitchIndex> tops;
    for (const SwitchIndex index : graph.switches()) tops.push_back(index);
    std::ranges::stable_sort(tops, std::greater{}, [&](SwitchIndex index) { return earlier[index]; });
    tops.resize(std::min<std::size_t>(tops.size(), 2));

    std::vector<Ranks> orders;
    orders.reserve(tops.size());
    for (const SwitchIndex top : tops) orders.push_back(hang_from(top, graph, earlier));
    const auto cables_turned_round = [&](const Ranks& ranks) {
        return std::ranges::count_if(graph.channels(), [&](const Channel& channel) {
            const SwitchIndex from = graph[channel.reverse].to;
            return (ranks[from] < ranks[channel.to]) != (earlier[from] < earlier[channel.to]);
        });
    };
    return orders.empty() ? Ranks{} : *std::ranges::min_element(orders, {}, cables_turned_round);
}

}  // namespace weft::routing
