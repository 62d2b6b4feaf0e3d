// Which of the policy's QoS rules a path query falls under.
#pragma once

#include "sa/view.hpp"
#include "wire/records.hpp"

namespace weft::sa {

struct PathQuery {
    PortIndex source;
    PortIndex destination;
    wire::PathRecord asked;
    wire::ComponentMask given;
};

bool is_among(const View& view, PortIndex port, const config::PathEnds& ends);

// One that says nothing, if none fits. A condition on a field that the query leaves out is not met.
const config::PathRule& rule_for(const View& view, const PathQuery& query);

// No partition has it, so a path that asks for it takes no other tenant's lane.
bool is_spare_level(const View& view, std::uint8_t service_level);

// The policy's tables put this service level on lane 15 somewhere along the way.
bool is_dropped(const View& view, std::uint8_t service_level);

// What the administrator would answer a caller who sees both ports. In paths.cpp.
std::optional<wire::PathRecord> path_for(const View& view, const PathQuery& query);

}  // namespace weft::sa
