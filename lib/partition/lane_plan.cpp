#include "partition/lane_plan.hpp"

#include <algorithm>
#include <bitset>
#include <vector>

namespace weft::partition {
namespace {

using wire::Lane;
using wire::service_level_count;

// By service level, in hundredths of a percent. It is 0 only for one that is not in use.
using LevelShares = std::array<unsigned, service_level_count>;

LevelShares level_shares(const fabric::VirtualFabrics& fabrics) {
    constexpr unsigned percent = 100;
    LevelShares shares{};
    unsigned left = 100 * percent;
    std::bitset<service_level_count> takes_the_rest;
    for (const fabric::VirtualFabric& fabric : fabrics) {
        const unsigned share = std::min(left, fabric.bandwidth_percent.value_or(0) * percent);
        shares.at(fabric.service_level) += share;
        left -= share;
        if (share == 0) takes_the_rest.set(fabric.service_level);
    }
    // Queries to the manager and its reading of counters travel on service level 0, whatever the policy says.
    if (shares[0] == 0) takes_the_rest.set(0);
    for (std::size_t level = 0; level < service_level_count; ++level) {
        if (takes_the_rest[level]) {
            shares[level] += std::max(1U, left / static_cast<unsigned>(takes_the_rest.count()));
        }
    }
    return shares;
}

// Lane 0 is kept for service level 0 on any port that has another.
wire::Sl2VlTable map_levels(const LevelShares& shares, std::size_t lanes, const wire::Sl2VlTable& before) {
    wire::Sl2VlTable map;
    if (lanes == 1) return map;
    std::vector<unsigned> levels_on_lane(lanes);
    // Puts each service level that has no lane yet on the one that `choose` names, unless that is 0.
    const auto place = [&](const auto& choose) {
        for (std::size_t level = 1; level < service_level_count; ++level) {
            if (shares[level] == 0 || map.lanes[level] != Lane{0}) continue;
            map.lanes[level] = Lane{choose(level)};
            ++levels_on_lane[map.lanes[level].value()];
        }
    };
    const auto old_lane = [&](std::size_t level) -> std::size_t { return before.lanes[level].value(); };
    const auto if_free = [&](std::size_t lane) {
        return lane < lanes && levels_on_lane[lane] == 0 ? lane : 0;
    };
    // From the top, since the low lanes are those that later service levels are likely to ask for.
    const auto emptiest = [&] {
        return static_cast<std::size_t>(levels_on_lane.rend() - std::min_element(levels_on_lane.rbegin(),
                                                                                 levels_on_lane.rend() - 1)) -
               1;
    };
    place([&](std::size_t level) { return if_free(old_lane(level)); });
    place([&](std::size_t level) { return if_free(level); });
    place([&](std::size_t) { return if_free(emptiest()); });
    place(old_lane);
    place([&](std::size_t) { return emptiest(); });
    return map;
}

LaneLayout lay_out_lanes(const LevelShares& shares, std::size_t lanes, const wire::Sl2VlTable& before) {
    LaneLayout layout{.map = map_levels(shares, lanes, before)};
    for (std::size_t level = 0; level < service_level_count; ++level) {
        std::uint16_t& lane_share = layout.shares[layout.map.lanes[level].value()];
        if (shares[level] > 0 && lane_share > 0) layout.is_crowded = true;
        lane_share = static_cast<std::uint16_t>(lane_share + shares[level]);
    }
    return layout;
}

}  // namespace

fabric::VirtualFabrics virtual_fabrics_of(const config::Policy& policy) {
    fabric::VirtualFabrics fabrics;
    fabrics.reserve(policy.partitions.size() + 1);
    for (const config::Partition& partition : policy.partitions) {
        fabrics.push_back(
            {partition.name, partition.pkey, partition.service_level, partition.bandwidth_percent});
    }
    std::ranges::sort(fabrics, {}, &fabric::VirtualFabric::pkey);
    if (fabrics.empty() || fabrics.back().pkey != default_partition) {
        fabrics.push_back({.name = "default", .pkey = default_partition});
    }
    return fabrics;
}

LanePlan plan_lanes(const fabric::VirtualFabrics& fabrics, const LanePlan* previous) {
    LanePlan plan{.in_use = std::ranges::any_of(fabrics, [](const fabric::VirtualFabric& fabric) {
                      return fabric.service_level != 0 || fabric.bandwidth_percent;
                  })};
    const LevelShares shares = level_shares(fabrics);
    for (std::size_t lanes = 1; lanes <= plan.layouts.size(); ++lanes) {
        const wire::Sl2VlTable before =
            previous != nullptr ? previous->for_lanes(lanes).map : wire::Sl2VlTable{};
        plan.layouts[lanes - 1] = lay_out_lanes(shares, lanes, before);
    }
    return plan;
}

}  // namespace weft::partition
