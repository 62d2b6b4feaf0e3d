// The SLtoVLMappingTable: one for a host's port, and on a switch one for each pair of ports.
#pragma once

#include "sm/program/writing.hpp"

namespace weft::sm {

bool has_planned_sl2vl(const Writing& writing, fabric::PortIndex port);
// Records the planned table as confirmed, if the port has it already.
Task<Result<>> look_for_planned_sl2vl(Writing& writing, fabric::PortIndex port);
// The ports are of one node. It uses wildcards where the switch has OptimizedSLtoVLMappingProgramming.
Task<> write_sl2vl(Writing& writing, std::vector<fabric::PortIndex> ports);

}  // namespace weft::sm
