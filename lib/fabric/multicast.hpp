// Who is in which multicast group, and the tables that carry the groups' packets.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <vector>

#include "fabric/fabric.hpp"

namespace weft::fabric {

struct MulticastMember {
    Guid port;             // an end port's own GUID, never an alias
    bool receives = true;  // if not, it only sends

    auto operator<=>(const MulticastMember&) const = default;
};

// By MLID, its members in the order of their GUIDs, each once. No list is null or empty, and one that did not
// change is the same pointer as before. A member may be a port that is not on the fabric just now.
using MulticastDemand = std::map<Lid, std::shared_ptr<const std::vector<MulticastMember>>>;

// One switch's table, from the first MLID up to the last block that is in use.
struct MulticastTable {
    std::size_t positions = 0;           // sets of sixteen ports
    std::vector<wire::MftBlock> blocks;  // block 0 at each position, then block 1, and so on

    std::size_t block_count() const { return positions == 0 ? 0 : blocks.size() / positions; }
    const wire::MftBlock& at(std::size_t block, std::size_t position) const {
        return blocks[block * positions + position];
    }
    bool operator==(const MulticastTable&) const = default;
};

// Null for a node that forwards no group. Generations share the tables that did not change.
using MulticastTables = PerNode<std::shared_ptr<const MulticastTable>>;

}  // namespace weft::fabric
