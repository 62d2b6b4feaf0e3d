#include "sm/discover/confirmed_lft.hpp"

#include <algorithm>

namespace weft::sm {

using wire::LftBlock;

bool ConfirmedLft::knows(std::size_t block) const {
    return whole_ ? block * LftBlock::size < whole_->size() : block < is_known_.size() && is_known_[block];
}

bool ConfirmedLft::holds(std::size_t block, const LftBlock& exits) const {
    return knows(block) && block_at(block).entries == exits.entries;
}

LftBlock ConfirmedLft::block_at(std::size_t block) const {
    return fabric::lft_block_of(whole_ ? *whole_ : exits_, block);
}

std::optional<PortNumber> ConfirmedLft::exit_for(Lid lid) const {
    if (!knows(lid.value() / LftBlock::size)) return std::nullopt;
    return fabric::exit_for(whole_ ? *whole_ : exits_, lid);
}

void ConfirmedLft::unpack(std::size_t least_blocks) {
    if (whole_) {
        exits_ = *std::exchange(whole_, nullptr);
        is_known_.assign(fabric::lft_block_count(exits_.size()), true);
    }
    is_known_.resize(std::max(is_known_.size(), least_blocks));
    exits_.resize(is_known_.size() * LftBlock::size, wire::no_route);
}

void ConfirmedLft::confirm(std::size_t block, const LftBlock& exits) {
    unpack(block + 1);
    std::ranges::copy(exits.entries, &exits_[block * LftBlock::size]);
    is_known_[block] = true;
}

void ConfirmedLft::doubt(std::size_t block) {
    unpack(block + 1);
    std::fill_n(&exits_[block * LftBlock::size], LftBlock::size, wire::no_route);
    is_known_[block] = false;
}

void ConfirmedLft::settle_on(SharedTable table) {
    exits_ = fabric::ForwardingTable{};
    is_known_ = std::vector<bool>{};
    whole_ = std::move(table);
}

ConfirmedLft::SharedTable ConfirmedLft::share(Lid top) {
    if (top == Lid{}) return nullptr;
    if (whole_) return whole_;
    const std::size_t size = std::min(top, last_unicast_lid).value() + 1U;
    const std::size_t blocks = fabric::lft_block_count(size);
    unpack(blocks);
    auto table = std::make_shared<const fabric::ForwardingTable>(exits_.data(), exits_.data() + size);
    // What lies beyond the top in its last block would come into use if the top rose.
    const bool is_whole =
        std::all_of(is_known_.begin(), is_known_.begin() + static_cast<std::ptrdiff_t>(blocks),
                    std::identity{}) &&
        holds(blocks - 1, fabric::lft_block_of(*table, blocks - 1));
    if (is_whole && is_unicast(top)) settle_on(table);
    return table;
}

}  // namespace weft::sm
