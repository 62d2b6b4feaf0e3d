// The VLArbitrationTable. Shares use only the first block of low priority, and the other three are emptied.
// A table that the policy gives may use all four.
#pragma once

#include "sm/program/writing.hpp"

namespace weft::sm {

bool has_planned_vlarb(const Writing& writing, fabric::PortIndex port);
Task<Result<>> write_vlarb_shares(Writing& writing, fabric::PortIndex port, partition::LaneShares shares);
// The planned shares, and then the other blocks, since VL 0 may have had its only entry there.
Task<> write_vlarb(Writing& writing, fabric::PortIndex port);

}  // namespace weft::sm
