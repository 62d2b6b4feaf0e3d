// Follows tables as they are, whoever made them: which LIDs are routed soundly, and what each channel
// carries. Routes that keep to the ranks can be followed in two walks, one upwards and one down, with no
// search.
#pragma once

#include <cstdint>
#include <vector>

#include "routing/destinations.hpp"
#include "routing/tables.hpp"
#include "routing/updown_rank.hpp"

namespace weft::routing {

// For each channel, the pairs of hosts whose route uses it.
using Flows = PerChannel<std::int64_t>;

class RouteTracer {
public:
    struct Findings {
        std::vector<bool>
            is_sound;  // by LID: it arrives from every switch, and never climbs after descending
        Flows flows;   // as far as they get
    };

    // All three must outlive it.
    RouteTracer(const SwitchGraph& graph, const Ranks& ranks, const Destinations& destinations);

    Findings follow_all(const Tables& tables) const;
    std::vector<std::pair<ChannelIndex, std::uint32_t>> flows_to(const Tables& tables, Lid lid) const;

    // The entries of LIDs that no port has may stay, as that saves writing them. This clears those that could
    // do harm: they lead to an end port or to no port at all, or make a forbidden turn.
    void clear_strays(Tables& tables) const;

private:
    enum class Slope : std::uint8_t { none, up, down };
    struct Step {
        SwitchIndex next;
        ChannelIndex channel;
        Slope slope = Slope::none;
    };
    template <std::size_t Width>
    class LidBatch;

    std::span<const Step> steps_of(SwitchIndex at) const;
    static const Step& step_by(std::span<const Step> steps, PortNumber exit) {
        return steps[exit.value() < steps.size() ? exit.value() : 0];
    }

    const SwitchGraph& graph_;
    const Destinations& destinations_;
    std::vector<SwitchIndex> lowest_first_;
    fabric::PerPort<Step> steps_;
};

}  // namespace weft::routing
