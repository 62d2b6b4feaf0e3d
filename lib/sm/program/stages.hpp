// The order of the stages. A stage skips what an earlier one could not confirm, and the next sweep takes it
// up.
#pragma once

#include "sm/program/registrations.hpp"
#include "sm/program/writing.hpp"

namespace weft::sm {

// So that a port's first packet finds its keys and its route in place.
Task<> write_plan(Writing& writing, Registrations& registrations, Worker& planner);

// In order, the end ports whose P_Keys, or whose switch ports' P_Keys or enforcement, are not confirmed.
std::vector<Guid> ports_without_planned_keys(Writing& writing);

bool is_configured(const Writing& writing, fabric::PortIndex port);  // so that its link may be activated
bool is_as_planned(const Writing& writing, fabric::PortIndex port);  // no reconciler is due for it

}  // namespace weft::sm
