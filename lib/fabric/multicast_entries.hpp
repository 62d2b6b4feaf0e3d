// Where an MLID and a port are in a switch's multicast table.
#pragma once

#include <bitset>
#include <cstddef>

#include "fabric/multicast.hpp"

namespace weft::fabric {

constexpr std::size_t entry_of(Lid mlid) {
    return std::size_t{mlid.value()} - first_multicast_lid.value();
}

constexpr Lid mlid_at(std::size_t entry) {
    return Lid{first_multicast_lid.value() + entry};
}

constexpr std::size_t block_of(Lid mlid) {
    return entry_of(mlid) / wire::MftBlock::size;
}

constexpr std::size_t blocks_for(std::size_t entries) {
    return (entries + wire::MftBlock::size - 1) / wire::MftBlock::size;
}

constexpr std::size_t positions_for(std::size_t port_count) {
    return (port_count / wire::MftBlock::ports_per_position) + 1;
}

using MftBlockSet = std::bitset<block_of(last_multicast_lid) + 1>;

// The blocks that hold these groups.
MftBlockSet blocks_of(const MulticastDemand& demand);

// The ports by which a switch sends a packet on, by number.
using PortSet = std::bitset<256>;

// A null table sends nothing on.
PortSet exits_for(const MulticastTable* table, Lid mlid);

}  // namespace weft::fabric
