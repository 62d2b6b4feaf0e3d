// Every switch's choice of exits towards one switch, the home. Whichever exit each switch takes, the routes
// that result keep to the heights, and are as short as those allow.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "routing/heights.hpp"
#include "routing/switch_graph.hpp"

namespace weft::routing {

struct Way {
    ChannelIndex channel;
    SwitchIndex next;
};

class Ways {
public:
    Ways(const SwitchGraph& graph, const Heights& heights);

    // Starts over for another home, in the same memory.
    void lead_to(SwitchIndex home);

    SwitchIndex home() const { return reached_.front(); }
    // The other switches that can reach the home, nearest first.
    std::span<const SwitchIndex> senders() const { return std::span{reached_}.subspan(1); }
    std::span<const Way> from(SwitchIndex index) const {
        return std::span{ways_}.subspan(steps_[index].first_way, steps_[index].way_count);
    }

private:
    static constexpr std::uint32_t unreached = ~0U;

    struct Step {
        std::uint32_t distance = unreached;
        std::uint32_t first_way = 0;
        std::uint16_t way_count = 0;
        bool descends = false;  // all the way home, so a higher switch may send through it
    };

    void visit(SwitchIndex at);

    const SwitchGraph* graph_;
    const Heights* heights_;
    PerSwitch<Step> steps_;
    std::vector<SwitchIndex> reached_;
    std::vector<Way> ways_;
};

}  // namespace weft::routing
