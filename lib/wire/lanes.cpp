#include "wire/lanes.hpp"

#include "wire/layout.hpp"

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

}  // namespace weft::wire
