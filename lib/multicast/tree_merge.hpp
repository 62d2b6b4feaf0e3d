// The cheapest way to make one tree of two: both climb until they meet.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "multicast/draft.hpp"
#include "multicast/uplink_graph.hpp"

namespace weft::multicast {

// A switch in one group's tree. It has one uplink at most, so no packet climbs after it has descended.
struct TreeNode {
    bool is_in_tree = false;
    bool has_member = false;
    std::uint8_t downlinks = 0;
    std::optional<Uplink> uplink;
};

using TreeNodes = fabric::PerNode<TreeNode>;

// It keeps its memory from one search to the next. What it is given must outlive it.
class TreeMerger {
public:
    TreeMerger(const UplinkGraph& graph, const Loads& loads, const TreeNodes& nodes);

    // The uplinks to add: the fewest, and of those the least loaded. None if the only paths lead through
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
    std::vector<Uplink> uplinks_to(NodeIndex meeting_point) const;

    const UplinkGraph& graph_;
    const Loads& loads_;
    const TreeNodes& nodes_;
    fabric::PerNode<std::array<Reach, 2>> reaches_;  // from either root
    std::vector<NodeIndex> reached_;
    std::vector<Step> frontier_;  // a heap, the cheapest first
    std::pair<Cost, NodeIndex> best_;
};

}  // namespace weft::multicast
