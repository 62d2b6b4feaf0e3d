#include "partition/lane_plan.hpp"

#include <algorithm>
#include <bitset>
#include <vector>

#include "base/sharing.hpp"

namespace weft::partition {
namespace {

using wire::Lane;
using wire::service_level_count;

// By service level, in hundredths of a percent. It is 0 only for one that is not in use.
using LevelShares = std::array<unsigned, service_level_count>;

using Levels = std::bitset<service_level_count>;

Levels levels_of_rules(const config::QosPtr& qos) {
    Levels levels;
    if (!qos) return levels;
    for (const config::PathRule& rule : qos->rules) {
        if (rule.service_level) levels.set(*rule.service_level);
    }
    return levels;
}

LevelShares level_shares(const fabric::VirtualFabrics& fabrics, Levels of_rules) {
    constexpr unsigned percent = 100;
    LevelShares shares{};
    unsigned left = 100 * percent;
    Levels takes_the_rest;
    for (const fabric::VirtualFabric& fabric : fabrics) {
        const unsigned share = std::min(left, fabric.bandwidth_percent.value_or(0) * percent);
        shares.at(fabric.service_level) += share;
        left -= share;
        if (share == 0) takes_the_rest.set(fabric.service_level);
    }
    // Queries to the manager and its reading of counters travel on service level 0, whatever the policy says.
    of_rules.set(0);
    for (std::size_t level = 0; level < service_level_count; ++level) {
        if (of_rules[level] && shares[level] == 0) takes_the_rest.set(level);
    }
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

LaneLayout layout_from(const config::LaneTables& tables) {
    constexpr std::size_t size = wire::VlArbBlock::size;
    GivenArbitration given{.high_limit = tables.high_limit};
    const auto fill_from = [&](std::size_t first_block, const config::Arbitration& entries) {
        for (std::size_t at = 0; at < entries.size(); ++at)
            given.blocks.at(first_block + (at / size)).entries.at(at % size) = entries[at];
    };
    fill_from(0, tables.vlarb_low);
    fill_from(2, tables.vlarb_high);
    return {.map = tables.sl2vl, .given = std::make_shared<const GivenArbitration>(given)};
}

}  // namespace

bool LaneLayout::operator==(const LaneLayout& other) const {
    return map == other.map && shares == other.shares && is_crowded == other.is_crowded &&
           have_same_value(given, other.given);
}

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

std::vector<Problem> qos_problems(const fabric::VirtualFabrics& fabrics, const config::QosPtr& qos) {
    if (!qos) return {};
    const auto last_resort = std::ranges::find_if(qos->rules, &config::PathRule::fits_every_query);
    Levels in_use = levels_of_rules(qos);
    std::vector<std::string> overruled;
    for (const fabric::VirtualFabric& fabric : fabrics) {
        in_use.set(fabric.service_level);
        if (fabric.service_level != 0 && last_resort != qos->rules.end() &&
            last_resort->service_level.value_or(fabric.service_level) != fabric.service_level)
            overruled.push_back(fabric.name);
    }
    std::vector<std::string> unserved;
    for (std::uint8_t level = 0; qos->lanes && level < service_level_count; ++level) {
        if (in_use[level] && !(qos->lanes_of(config::PortKind::host).serves(level) &&
                               qos->lanes_of(config::PortKind::switch_port).serves(level)))
            unserved.push_back(std::to_string(level));
    }
    constexpr auto warning = Problem::Severity::warning;
    std::vector<Problem> problems;
    report(problems,
           {"level_overruled", "a QoS rule for all paths overrules the service level of these partitions",
            warning},
           overruled);
    report(
        problems,
        {"level_not_served", "qos.lanes gives no weight to these service levels, which are in use", warning},
        unserved);
    return problems;
}

LanePlan plan_lanes(const fabric::VirtualFabrics& fabrics, const config::QosPtr& qos,
                    const LanePlan* previous) {
    const Levels of_rules = levels_of_rules(qos);
    LanePlan plan{.has_level_rules = of_rules.any()};
    if (qos && qos->lanes) {
        plan.given.reserve(qos->lanes->size() * wire::most_data_lanes);
        for (const config::LaneTables& tables : *qos->lanes) {
            for (unsigned lanes = 1; lanes <= wire::most_data_lanes; ++lanes)
                plan.given.push_back(layout_from(tables.folded_to(lanes)));
        }
        plan.in_use = true;
        return plan;
    }
    plan.in_use =
        (of_rules >> 1).any() || std::ranges::any_of(fabrics, [](const fabric::VirtualFabric& fabric) {
            return fabric.service_level != 0 || fabric.bandwidth_percent;
        });
    const LevelShares shares = level_shares(fabrics, of_rules);
    for (std::size_t lanes = 1; lanes <= plan.layouts.size(); ++lanes) {
        const wire::Sl2VlTable before =
            previous != nullptr ? previous->for_lanes(lanes).map : wire::Sl2VlTable{};
        plan.layouts[lanes - 1] = lay_out_lanes(shares, lanes, before);
    }
    return plan;
}

}  // namespace weft::partition
