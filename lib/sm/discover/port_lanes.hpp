// What lane tables a port has, and what is known of their contents.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "fabric/fabric.hpp"
#include "partition/lane_plan.hpp"
#include "wire/port_info.hpp"

namespace weft::sm {

// The tables themselves would take a kilobyte for a switch's port, so this holds only what they were
// confirmed to be made from. Each part is unknown until then, and again after a failed Set.
struct ConfirmedLanes {
    bool is_managed = false;                      // this manager has taken the tables in hand
    std::optional<wire::Sl2VlTable> map;          // for packets that leave by this port, from any input
    std::optional<partition::LaneShares> shares;  // what the first block of low priority is made from
    bool other_blocks_are_empty = false;
    std::shared_ptr<const partition::GivenArbitration> given;  // all four blocks, in place of those two
};

// Unless the policy gives tables, that of high priority stays empty and VLHighLimit steers nothing. This
// unusual value of it marks a port whose tables are Weft's: the next manager to start sees that in the
// PortInfo that it reads anyway.
constexpr std::uint8_t managed_lanes_mark = 87;

bool arbitrates(const wire::PortInfo& info);
// The operational lanes that can be given a turn. There is always one.
std::size_t usable_lanes(const wire::PortInfo& info);

const partition::LaneLayout& layout_for(const partition::LanePlan& plan, const fabric::Fabric& fabric,
                                        fabric::PortIndex port, const wire::PortInfo& info);

// Entries past the port's capacity are undefined, and so is the lane of one that has no weight.
bool arbitrate_alike(const wire::VlArbBlock& one, const wire::VlArbBlock& other, std::size_t capacity);

}  // namespace weft::sm
