// A Set of PortInfo writes every field, so firmware that dislikes one of them refuses all. This finds the
// field, and leaves it alone from then on.
#pragma once

#include "sm/program/writing.hpp"

namespace weft::sm {

// Puts back what the port shows, in the fields that it is known to refuse.
void leave_out_refused_fields(const Writing& writing, fabric::PortIndex port, wire::PortInfo& wanted);

// Gives the port its planned settings and this state, or as much of them as it will take.
Task<Result<>> set_planned_port_info(Writing& writing, fabric::PortIndex port, wire::PortState state);

}  // namespace weft::sm
