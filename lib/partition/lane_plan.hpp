// Which lane each service level takes and what share of a link each lane gets. That depends on nothing but
// the kind of a port and its number of lanes, so the plan is as small for ten thousand ports as for two.
#pragma once

#include <array>
#include <cstddef>

#include "base/problem.hpp"
#include "config/policy.hpp"
#include "fabric/virtual_fabric.hpp"
#include "partition/arbitration.hpp"

namespace weft::partition {

// As the policy gives them.
struct GivenArbitration {
    std::array<wire::VlArbBlock, 4> blocks;
    std::uint8_t high_limit = 0;

    const wire::VlArbBlock& operator[](wire::VlArbBlock::Part part) const {
        return blocks.at(static_cast<std::size_t>(part) - 1);
    }
    bool operator==(const GivenArbitration&) const = default;
};

struct LaneLayout {
    wire::Sl2VlTable map;  // service level 0, and any that is not in use, is on lane 0
    LaneShares shares{};
    bool is_crowded = false;                        // some service levels that are in use share a lane
    std::shared_ptr<const GivenArbitration> given;  // in place of the shares

    bool operator==(const LaneLayout& other) const;
};

struct LanePlan {
    bool in_use = false;           // the policy has a service level, a bandwidth or tables
    bool has_level_rules = false;  // so a service level does not tell whose traffic it is
    std::array<LaneLayout, wire::most_data_lanes> layouts;
    std::vector<LaneLayout> given;  // if the policy has tables: for each kind of port and number of lanes

    const LaneLayout& for_lanes(std::size_t count) const { return layouts.at(count - 1); }
    const LaneLayout& given_for(config::PortKind kind, std::size_t count) const {
        return given.at((static_cast<std::size_t>(kind) * wire::most_data_lanes) + count - 1);
    }
    bool operator==(const LanePlan&) const = default;
};

// One for each partition, the default one included, in the order of their keys.
fabric::VirtualFabrics virtual_fabrics_of(const config::Policy& policy);

// Service levels that the policy gives, and its own section qos defeats.
std::vector<Problem> qos_problems(const fabric::VirtualFabrics& fabrics, const config::QosPtr& qos);

// A service level keeps the lane that it had in `previous`, unless it shared it and can now have its own.
LanePlan plan_lanes(const fabric::VirtualFabrics& fabrics, const config::QosPtr& qos = nullptr,
                    const LanePlan* previous = nullptr);

}  // namespace weft::partition
