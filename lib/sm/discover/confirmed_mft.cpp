#include "sm/discover/confirmed_mft.hpp"

namespace weft::sm {

std::optional<wire::MftBlock> ConfirmedMft::at(std::size_t index) const {
    if (index < blocks.size()) return blocks[index];
    return rest_is_empty ? std::optional{wire::MftBlock{}} : std::nullopt;
}

void ConfirmedMft::make_room_for(std::size_t index) {
    if (index >= blocks.size()) blocks.resize(index + 1, at(index));
}

ConfirmedMft ConfirmedMft::empty_blocks() const {
    ConfirmedMft kept{.blocks = blocks, .rest_is_empty = rest_is_empty, .in_use = in_use};
    for (std::optional<wire::MftBlock>& block : kept.blocks) {
        if (block != wire::MftBlock{}) block.reset();
    }
    return kept;
}

}  // namespace weft::sm
