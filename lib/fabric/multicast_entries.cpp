#include "fabric/multicast_entries.hpp"

namespace weft::fabric {

MftBlockSet blocks_of(const MulticastDemand& demand) {
    MftBlockSet blocks;
    for (const auto& [mlid, members] : demand) blocks.set(block_of(mlid));
    return blocks;
}

PortSet exits_for(const MulticastTable* table, Lid mlid) {
    using wire::MftBlock;
    PortSet exits;
    if (table == nullptr || block_of(mlid) >= table->block_count()) return exits;
    for (std::size_t position = 0; position < table->positions; ++position) {
        const std::uint16_t mask = table->at(block_of(mlid), position).masks[entry_of(mlid) % MftBlock::size];
        if (mask != 0) exits |= PortSet{mask} << (position * MftBlock::ports_per_position);
    }
    return exits;
}

}  // namespace weft::fabric
