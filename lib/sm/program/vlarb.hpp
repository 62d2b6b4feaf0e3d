// The VLArbitrationTable. Only the first block of low priority is used, and the other three are emptied.
#pragma once

#include "sm/program/writing.hpp"

namespace weft::sm {

Task<Result<>> write_vlarb_shares(Writing& writing, fabric::PortIndex port, partition::LaneShares shares);
// The planned shares, and then the other blocks, since VL 0 may have had its only entry there.
Task<> write_vlarb(Writing& writing, fabric::PortIndex port);

}  // namespace weft::sm
