// What earlier managers left in the switches' MFTs. A whole table is a hundred SMPs or so, and
// mostly empty, so a new master reads only what it needs and leaves the rest to a slow round.
#pragma once

#include <cstddef>

#include "fabric/multicast_entries.hpp"
#include "sm/smp/device_access.hpp"

namespace weft::sm {

// Reads each running switch's table up to its top. If it has none: the first block, and those of the demand.
Task<> read_mfts_to_adopt(DeviceAccess& access, fabric::MftBlockSet demanded);

// As far as they are known. Every switch of the fabric must be in the inventory.
fabric::MulticastTables confirmed_mfts(const Inventory& inventory, const fabric::Fabric& fabric);

// Marks the running end ports whose groups in the tables are not those of the demand, for ClientReregister.
void doubt_registrations(Inventory& inventory, const fabric::MulticastDemand& demand);

// The slow round over the blocks that are still unknown.
class StaleMftSearch {
public:
    // Whether it found anything, which the next writing of the trees will clear.
    Task<bool> read_next_share(DeviceAccess& access, std::size_t shares_in_a_round);

private:
    Guid last_switch_;
};

}  // namespace weft::sm
