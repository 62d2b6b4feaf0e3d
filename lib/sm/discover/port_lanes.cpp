#include "sm/discover/port_lanes.hpp"

#include <algorithm>

namespace weft::sm {

bool arbitrates(const wire::PortInfo& info) {
    return capacity_of(info, wire::VlArbBlock::Part::low_first) > 0;
}

std::size_t usable_lanes(const wire::PortInfo& info) {
    const std::size_t entries = capacity_of(info, wire::VlArbBlock::Part::low_first);
    return std::max<std::size_t>(1, std::min<std::size_t>(lane_count(info.lanes_operational), entries));
}

}  // namespace weft::sm
