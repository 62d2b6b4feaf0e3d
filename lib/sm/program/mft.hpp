// The multicast forwarding table (MFT) of each switch, and its MulticastFDBTop.
#pragma once

#include "multicast/planner.hpp"
#include "sm/program/writing.hpp"

namespace weft::sm {

// Every removal, on all switches, then every addition, so that no packet ever loops.
Task<> write_mfts(Writing& writing, const multicast::Trees& trees);
// It refuses its MFT, and has no hosts.
bool is_left_out_of_trees(const Writing& writing, fabric::NodeIndex node);

}  // namespace weft::sm
