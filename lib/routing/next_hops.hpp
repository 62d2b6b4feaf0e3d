// Every switch's choice of exits towards one switch, the home. Whichever exit each switch takes, the routes
// that result keep to the ranks, and are as short as those allow.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "routing/switch_graph.hpp"
#include "routing/updown_rank.hpp"

namespace weft::routing {

struct NextHop {
    ChannelIndex channel;
    SwitchIndex next;
};

class NextHops {
public:
    NextHops(const SwitchGraph& graph, const Ranks& ranks);

    // Starts over for another home, in the same memory.
    void compute_for(SwitchIndex home);

    SwitchIndex home() const { return reached_.front(); }
    // The other switches that can reach the home, nearest first.
    std::span<const SwitchIndex> senders() const { return std::span{reached_}.subspan(1); }
    std::span<const NextHop> from(SwitchIndex index) const {
        return std::span{next_hops_}.subspan(steps_[index].first_choice, steps_[index].choice_count);
    }

private:
    static constexpr std::uint32_t unreached = ~0U;

    struct Step {
        std::uint32_t distance = unreached;
        std::uint32_t first_choice = 0;
        std::uint16_t choice_count = 0;
        bool descends = false;  // all the way home, so a higher switch may send through it
    };

    void visit(SwitchIndex at);

    const SwitchGraph* graph_;
    const Ranks* ranks_;
    PerSwitch<Step> steps_;
    std::vector<SwitchIndex> reached_;
    std::vector<NextHop> next_hops_;
};

}  // namespace weft::routing
