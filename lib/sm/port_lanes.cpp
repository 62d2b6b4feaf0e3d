#include "sm/port_lanes.hpp"

#include <algorithm>

namespace weft::sm {

std::size_t capacity_of(const wire::PortInfo& info, wire::ArbitrationBlock::Part part) {
    using enum wire::ArbitrationBlock::Part;
    constexpr std::size_t block = wire::ArbitrationBlock::size;
    if (lane_count(info.lanes_supported) <= 1) return 0;
    const std::size_t entries = part == low_first || part == low_second ? info.low_arbitration_capacity
                                                                        : info.high_arbitration_capacity;
    const std::size_t first = part == low_first || part == high_first ? 0 : block;
    return std::clamp(entries, first, first + block) - first;
}

bool arbitrates(const wire::PortInfo& info) {
    return capacity_of(info, wire::ArbitrationBlock::Part::low_first) > 0;
}

std::size_t usable_lanes(const wire::PortInfo& info) {
    const std::size_t entries = capacity_of(info, wire::ArbitrationBlock::Part::low_first);
    return std::max<std::size_t>(1, std::min<std::size_t>(lane_count(info.lanes_operational), entries));
}

}  // namespace weft::sm
