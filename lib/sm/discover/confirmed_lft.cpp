#include "sm/discover/confirmed_lft.hpp"

#include <algorithm>

namespace weft::sm {

using wire::ForwardingBlock;

bool HeldRoutes::knows(std::size_t block) const {
    return whole_ ? block * ForwardingBlock::size < whole_->size()
                  : block < is_known_.size() && is_known_[block];
}

bool HeldRoutes::holds(std::size_t block, const ForwardingBlock& exits) const {
    return knows(block) && block_at(block).entries == exits.entries;
}

ForwardingBlock HeldRoutes::block_at(std::size_t block) const {
    return fabric::forwarding_block_of(whole_ ? *whole_ : exits_, block);
}

std::optional<PortNumber> HeldRoutes::exit_for(Lid lid) const {
    if (!knows(lid.value() / ForwardingBlock::size)) return std::nullopt;
    return fabric::exit_for(whole_ ? *whole_ : exits_, lid);
}

void HeldRoutes::unpack(std::size_t least_blocks) {
    if (whole_) {
        exits_ = *std::exchange(whole_, nullptr);
        is_known_.assign(fabric::forwarding_block_count(exits_.size()), true);
    }
    is_known_.resize(std::max(is_known_.size(), least_blocks));
    exits_.resize(is_known_.size() * ForwardingBlock::size, wire::no_route);
}

void HeldRoutes::confirm(std::size_t block, const ForwardingBlock& exits) {
    unpack(block + 1);
    std::ranges::copy(exits.entries, &exits_[block * ForwardingBlock::size]);
    is_known_[block] = true;
}

void HeldRoutes::doubt(std::size_t block) {
    unpack(block + 1);
    std::fill_n(&exits_[block * ForwardingBlock::size], ForwardingBlock::size, wire::no_route);
    is_known_[block] = false;
}

void HeldRoutes::settle_on(SharedTable table) {
    exits_ = fabric::ForwardingTable{};
    is_known_ = std::vector<bool>{};
    whole_ = std::move(table);
}

HeldRoutes::SharedTable HeldRoutes::share(Lid top) {
    if (top == Lid{}) return nullptr;
    if (whole_) return whole_;
    const std::size_t size = std::min(top, last_unicast_lid).value() + 1U;
    const std::size_t blocks = fabric::forwarding_block_count(size);
    unpack(blocks);
    auto table = std::make_shared<const fabric::ForwardingTable>(exits_.data(), exits_.data() + size);
    // What lies beyond the top in its last block would come into use if the top rose.
    const bool is_whole =
        std::all_of(is_known_.begin(), is_known_.begin() + static_cast<std::ptrdiff_t>(blocks),
                    std::identity{}) &&
        holds(blocks - 1, fabric::forwarding_block_of(*table, blocks - 1));
    if (is_whole && is_unicast(top)) settle_on(table);
    return table;
}

}  // namespace weft::sm
