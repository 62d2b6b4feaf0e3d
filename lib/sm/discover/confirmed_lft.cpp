#include "sm/discover/confirmed_lft.hpp"

#include <algorithm>

namespace weft::sm {

using wire::LftBlock;

// Blocks are read and written in order, so the one that is wanted is mostly the last or the next.
std::size_t ConfirmedLft::place_of(std::size_t block) const {
    if (changes_.empty() || changes_.back().block < block) return changes_.size();
    if (changes_.back().block == block) return changes_.size() - 1;
    return std::ranges::lower_bound(changes_, block, {}, &Change::block) - changes_.begin();
}

const ConfirmedLft::Change* ConfirmedLft::find_change(std::size_t block) const {
    const std::size_t place = place_of(block);
    return place < changes_.size() && changes_[place].block == block ? &changes_[place] : nullptr;
}

std::optional<LftBlock>& ConfirmedLft::change_of(std::size_t block) {
    const std::size_t place = place_of(block);
    if (find_change(block) == nullptr)
        changes_.insert(changes_.begin() + static_cast<std::ptrdiff_t>(place),
                        {static_cast<std::uint16_t>(block)});
    return changes_[place].exits;
}

bool ConfirmedLft::knows(std::size_t block) const {
    const Change* change = find_change(block);
    return change != nullptr ? change->exits.has_value() : block * LftBlock::size < base().size();
}

bool ConfirmedLft::holds(std::size_t block, const LftBlock& exits) const {
    return knows(block) && block_at(block).entries == exits.entries;
}

LftBlock ConfirmedLft::block_at(std::size_t block) const {
    const Change* change = find_change(block);
    if (change == nullptr) return fabric::lft_block_of(base(), block);
    return change->exits ? *change->exits : fabric::lft_block_of({}, block);
}

std::optional<PortNumber> ConfirmedLft::exit_for(Lid lid) const {
    const std::size_t block = lid.value() / LftBlock::size;
    if (!knows(block)) return std::nullopt;
    return block_at(block).entries[lid.value() % LftBlock::size];
}

std::vector<std::size_t> ConfirmedLft::blocks_that_differ(const fabric::ForwardingTable& wanted) const {
    std::vector<std::size_t> blocks;
    for (std::size_t block = 0; block < fabric::lft_block_count(wanted.size()); ++block) {
        if (find_change(block) == nullptr && fabric::have_same_block(base(), wanted, block)) continue;
        if (!holds(block, fabric::lft_block_of(wanted, block))) blocks.push_back(block);
    }
    return blocks;
}

void ConfirmedLft::settle_on(SharedTable table) {
    changes_ = std::vector<Change>{};
    whole_ = std::move(table);
}

ConfirmedLft::SharedTable ConfirmedLft::share(Lid top) {
    if (top == Lid{}) return nullptr;
    if (whole_ && changes_.empty()) return whole_;
    const std::size_t size = std::min(top, last_unicast_lid).value() + 1U;
    fabric::ForwardingTable exits;
    exits.reserve(fabric::lft_block_count(size) * LftBlock::size);
    for (std::size_t block = 0; block < fabric::lft_block_count(size); ++block)
        std::ranges::copy(block_at(block).entries, std::back_inserter(exits));
    exits.resize(size);
    auto table = std::make_shared<const fabric::ForwardingTable>(std::move(exits));
    // The last block differs if it has exits beyond the top, which would come into use if the top rose.
    if (is_unicast(top) && blocks_that_differ(*table).empty()) settle_on(table);
    return table;
}

}  // namespace weft::sm
