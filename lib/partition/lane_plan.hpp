// Which lane each service level takes and what share of a link each lane gets. That depends on nothing but
// how many lanes a port has, so the plan is as small for ten thousand ports as for two.
#pragma once

#include <array>
#include <cstddef>

#include "config/policy.hpp"
#include "fabric/virtual_fabric.hpp"
#include "partition/arbitration.hpp"

namespace weft::partition {

struct LaneLayout {
    wire::Sl2VlTable map;  // service level 0, and any that is not in use, is on lane 0
    LaneShares shares{};
    bool is_crowded = false;  // some service levels that are in use share a lane

    bool operator==(const LaneLayout&) const = default;
};

struct LanePlan {
    bool in_use = false;  // some partition has a service level or a bandwidth
    std::array<LaneLayout, wire::most_data_lanes> layouts;

    const LaneLayout& for_lanes(std::size_t count) const { return layouts.at(count - 1); }
    bool operator==(const LanePlan&) const = default;
};

// One for each partition, the default one included, in the order of their keys.
fabric::VirtualFabrics virtual_fabrics_of(const config::Policy& policy);

// A service level keeps the lane that it had in `previous`, unless it shared it and can now have its own.
LanePlan plan_lanes(const fabric::VirtualFabrics& fabrics, const LanePlan* previous = nullptr);

}  // namespace weft::partition
