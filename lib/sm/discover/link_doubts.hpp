// What a fresh reading says about the things that were not read: cables, peers and tables.
#pragma once

#include "sm/discover/inventory.hpp"

namespace weft::sm {

// By its MasterSMLID.
bool names_new_master(const wire::PortInfo& before, const wire::PortInfo& now, Lid own_lid);

void absorb_reading(Inventory& inventory, PortId id, const wire::PortInfo& info);
void absorb_reading(Device& device, const wire::SwitchInfo& info);

// The link may have dropped and returned, so the far end is to be identified and both ends read again.
void doubt_link(Inventory& inventory, PortId relay_port, Probe probe);

// The switch reports a change, which may have been on any link that cannot show that it was not.
void doubt_unproven_links(Inventory& inventory, const Device& device);

// No link is known to have stayed up.
bool may_have_rebooted(const Device& device);

}  // namespace weft::sm
