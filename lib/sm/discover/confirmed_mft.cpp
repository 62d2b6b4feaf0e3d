#include "sm/discover/confirmed_mft.hpp"

namespace weft::sm {

std::optional<wire::MulticastBlock> MulticastRecord::at(std::size_t index) const {
    if (index < blocks.size()) return blocks[index];
    return rest_is_empty ? std::optional{wire::MulticastBlock{}} : std::nullopt;
}

void MulticastRecord::make_room_for(std::size_t index) {
    if (index >= blocks.size()) blocks.resize(index + 1, at(index));
}

MulticastRecord MulticastRecord::empty_blocks() const {
    MulticastRecord kept{.blocks = blocks, .rest_is_empty = rest_is_empty, .in_use = in_use};
    for (std::optional<wire::MulticastBlock>& block : kept.blocks) {
        if (block != wire::MulticastBlock{}) block.reset();
    }
    return kept;
}

}  // namespace weft::sm
