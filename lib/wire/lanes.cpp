#include "wire/lanes.hpp"

#include <algorithm>

#include "wire/layout.hpp"
#include "wire/port_info.hpp"

namespace weft::wire {

void layout(auto& field, LaneMap& map) {
    array_layout(field, 0, 4, map.lanes);
}
template struct Codec<LaneMap>;

void layout(auto& field, ArbitrationBlock& block) {
    for (std::size_t index = 0; index < ArbitrationBlock::size; ++index) {
        field(16 * index + 4, 4, block.turns[index].lane);
        field(16 * index + 8, 8, block.turns[index].weight);
    }
}
template struct Codec<ArbitrationBlock>;

std::size_t capacity_of(const PortInfo& info, ArbitrationBlock::Part part) {
    using enum ArbitrationBlock::Part;
    constexpr std::size_t block = ArbitrationBlock::size;
    if (lane_count(info.lanes_supported) <= 1) return 0;
    const std::size_t entries = part == low_first || part == low_second ? info.low_arbitration_capacity
                                                                        : info.high_arbitration_capacity;
    const std::size_t first = part == low_first || part == high_first ? 0 : block;
    return std::clamp(entries, first, first + block) - first;
}

}  // namespace weft::wire
