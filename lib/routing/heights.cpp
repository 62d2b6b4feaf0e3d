#include "routing/heights.hpp"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "routing/transit.hpp"

namespace weft::routing {
namespace {

// Hands out heights from the bottom, by peeling switches off the graph one at a time. Peeling a switch
// forbids the turns through it between those that remain, so they must hold together without it.
class Peeler {
public:
    explicit Peeler(const SwitchGraph& graph)
        : graph_(graph), states_(graph.size(), State::free), heights_(graph.size()) {}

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
    const Heights& heights() const { return heights_; }

private:
    enum class State : std::uint8_t { free, needed, peeled };

    void peel(SwitchIndex index) {
        states_[index] = State::peeled;
        heights_[index] = Height{peeled_++};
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
    Heights heights_;
    std::size_t peeled_ = 0;
};

}  // namespace

Heights choose_heights(const SwitchGraph& graph, const PerSwitch<std::uint32_t>& hosts) {
    Transit transit{graph, hosts};
    // Of equals, the best cabled stays longest: routes with no other way will meet there.
    const auto cost_of = [&](SwitchIndex index) {
        return std::pair{transit.through(index), graph.channels_from(index).size()};
    };
    Peeler peeler{graph};
    while (!peeler.finished()) transit.withdraw(peeler.peel_cheapest(cost_of));
    return peeler.heights();
}

Heights mend_heights(const SwitchGraph& graph, const Heights& earlier) {
    Peeler peeler{graph};
    while (!peeler.finished()) peeler.peel_cheapest([&](SwitchIndex index) { return earlier[index]; });
    return peeler.heights();
}

}  // namespace weft::routing
