// Unicast forwarding tables.
#pragma once

#include <algorithm>
#include <cstring>
#include <memory>
#include <span>
#include <vector>

#include "fabric/fabric.hpp"

namespace weft::fabric {

// A switch's exit port for each LID from 0 up to its top; wire::no_route where it has none.
using ForwardingTable = std::vector<PortNumber>;

// Null for a node that is not a switch. Generations share the tables that did not change.
using ForwardingTables = PerNode<std::shared_ptr<const ForwardingTable>>;

inline PortNumber exit_for(const ForwardingTable& table, Lid destination) {
    return destination.value() < table.size() ? table[destination.value()] : wire::no_route;
}

constexpr std::size_t lft_block_count(std::size_t entries) {
    return (entries + wire::LftBlock::size - 1) / wire::LftBlock::size;
}

inline wire::LftBlock lft_block_of(std::span<const PortNumber> table, std::size_t block) {
    wire::LftBlock exits;
    exits.entries.fill(wire::no_route);
    const std::size_t first = std::min(block * exits.entries.size(), table.size());
    std::copy_n(table.data() + first, std::min(exits.entries.size(), table.size() - first),
                exits.entries.begin());
    return exits;
}

// False too if the block is not whole in both.
inline bool have_same_block(std::span<const PortNumber> one, std::span<const PortNumber> other,
                            std::size_t block) {
    const std::size_t first = block * wire::LftBlock::size;
    return first + wire::LftBlock::size <= std::min(one.size(), other.size()) &&
           std::memcmp(&one[first], &other[first], wire::LftBlock::size) == 0;
}

// In order. Past its top, a table has no route.
std::vector<Lid> lids_that_differ(const ForwardingTable& one, const ForwardingTable& other);

}  // namespace weft::fabric
