// The cheapest way to make one tree of two: both climb until they meet.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "multicast/draft.hpp"
#include "multicast/terrain.hpp"

namespace weft::multicast {

// A switch in one group's tree. It has one uplink at most, so no packet climbs after it has descended.
struct Fork {
    bool is_in_tree = false;
    bool has_member = false;
    std::uint8_t downlinks = 0;
    std::optional<Uplink> uplink;
};

using Forks = fabric::PerNode<Fork>;

// It keeps its memory from one search to the next. What it is given must outlive it.
class JunctionFinder {
public:
    JunctionFinder(const Terrain& terrain, const Loads& loads, const Forks& forks);

    // The uplinks to add: the fewest, and of those the least loaded. None if the only ways lead through
    // switches that cannot carry the MLID.
    std::vector<Uplink> between(Lid mlid, std::array<NodeIndex, 2> roots);

private:
    // Cables count in the upper half and load in the lower, so that load only breaks ties.
    using Cost = std::uint64_t;
    static constexpr Cost cable_cost = Cost{1} << 40;
    static constexpr Cost unreached = ~Cost{0};

    struct Reach {
        Cost cost = unreached;
        std::optional<Uplink> by;
    };
    struct Step {
        Cost cost = 0;
        NodeIndex node;
        std::size_t side = 0;

        auto operator<=>(const Step&) const = default;
    };

    Cost cost_of_adding(NodeIndex node) const;
    void reach(const Step& step, std::optional<Uplink> by);
    void climb_from(const Step& step, Lid mlid);
    std::vector<Uplink> ways_to(NodeIndex junction) const;

    const Terrain& terrain_;
    const Loads& loads_;
    const Forks& forks_;
    fabric::PerNode<std::array<Reach, 2>> reaches_;  // from either root
    std::vector<NodeIndex> reached_;
    std::vector<Step> frontier_;  // a heap, the cheapest first
    std::pair<Cost, NodeIndex> best_;
};

}  // namespace weft::multicast
