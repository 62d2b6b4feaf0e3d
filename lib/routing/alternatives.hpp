// The exits that may stand in for those of the plain routes, which know nothing of jobs.
//
// An alternative goes the same way in rank as the plain exit, to a switch whose plain route is one hop
// shorter, and if it descends, to one that descends on. So any mixture of plain exits and alternatives
// arrives, is as short, and keeps to the ranks.
#pragma once

#include <span>
#include <vector>

#include "routing/next_hops.hpp"
#include "routing/tables.hpp"

namespace weft::routing {

// It works out only what it is asked for. All that it is given must outlive it.
class Alternatives {
public:
    Alternatives(const SwitchGraph& graph, const Ranks& ranks, const Tables& plain)
        : graph_(graph), ranks_(ranks), plain_(plain), steps_(graph.size()) {}

    void start_on(Lid lid, SwitchIndex home);

    bool has(SwitchIndex at, PortNumber exit);
    // With the plain exit first. Valid until the next start.
    std::span<const NextHop> from(SwitchIndex at);

    std::size_t work() const { return work_; }  // the channels that it has looked at

private:
    static constexpr std::uint32_t lost = 1U << 30;

    struct Step {
        std::uint32_t start = 0;  // for which this holds
        std::uint32_t hops = lost;
        bool descends = false;
        bool is_listed = false;
        std::vector<NextHop> exits;
    };

    Step& step_at(SwitchIndex at);
    bool fits(SwitchIndex at, ChannelIndex channel);

    const SwitchGraph& graph_;
    const Ranks& ranks_;
    const Tables& plain_;
    Lid lid_;
    SwitchIndex home_;
    std::uint32_t starts_ = 0;
    std::size_t work_ = 0;
    PerSwitch<Step> steps_;
};

}  // namespace weft::routing
