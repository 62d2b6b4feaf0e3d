#include "probe/latency.hpp"

#include <algorithm>

namespace weft::probe {

Latency summarise(std::vector<Duration> samples) {
    if (samples.empty()) return {};
    std::ranges::sort(samples);
    const auto percentile = [&](std::size_t percent) {
        return samples[(samples.size() * percent + 99) / 100 - 1];
    };
    return {samples.size(), samples.front(), percentile(50), percentile(90), percentile(99), samples.back()};
}

}  // namespace weft::probe
