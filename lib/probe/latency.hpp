// The spread of measured times.
#pragma once

#include <vector>

#include "base/clock.hpp"

namespace weft::probe {

// Each is the time of an actual sample, by nearest rank.
struct Latency {
    std::size_t samples = 0;
    Duration least{};
    Duration p50{};
    Duration p90{};
    Duration p99{};
    Duration most{};
};

Latency summarise(std::vector<Duration> samples);

}  // namespace weft::probe
