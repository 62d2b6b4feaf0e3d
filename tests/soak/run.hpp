// One seed: storms of faults and commands, each followed by a calm in which the fabric must come to rest.
#pragma once

#include "soak/rig/trail.hpp"

namespace weft::soak {

struct Tally {
    bool has_failed = false;
    unsigned excused_sets = 0;
    unsigned holds = 0;  // that the operator had to end
};

// If it fails, it prints the story, and the seed with the cause.
Tally run_seed(std::uint64_t seed, Detail detail);

}  // namespace weft::soak
