#include "wire/lanes.hpp"

#include <algorithm>

#include "wire/layout.hpp"
#include "wire/port_info.hpp"

namespace weft::wire {

void layout(auto& field, Sl2VlTable& map) {
    array_layout(field, 0, 4, map.lanes);
}
template struct Codec<Sl2VlTable>;

void layout(auto& field, VlArbBlock& block) {
    for (std::size_t index = 0; index < VlArbBlock::size; ++index) {
        field(16 * index + 4, 4, block.entries[index].lane);
        field(16 * index + 8, 8, block.entries[index].weight);
    }
}
template struct Codec<VlArbBlock>;

std::size_t capacity_of(const PortInfo& info, VlArbBlock::Part part) {
    using enum VlArbBlock::Part;
    constexpr std::size_t block = VlArbBlock::size;
    if (lane_count(info.lanes_supported) <= 1) return 0;
    const std::size_t entries = part == low_first || part == low_second ? info.low_arbitration_capacity
                                                                        : info.high_arbitration_capacity;
    const std::size_t first = part == low_first || part == high_first ? 0 : block;
    return std::clamp(entries, first, first + block) - first;
}

}  // namespace weft::wire
