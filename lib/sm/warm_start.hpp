// A standby that takes over must read the whole fabric before it may plan, which takes seconds on a large
// one. Meanwhile this lets hosts go on: it makes a provisional snapshot from what the standby knew and what
// its master sent it, and points each host's MasterSMLID here.
//
// The standby's picture may be minutes old, so it is believed only where the master's records agree. Nothing
// is written but the default P_Key of the manager's own link, and MasterSMLID and ClientReregister of a host
// that has just been read.
#pragma once

#include <optional>

#include "sm/context.hpp"
#include "sm/smp/device_access.hpp"

namespace weft::sm {

class WarmStart {
public:
    // The inventory is the standby's, and is of no use afterwards.
    WarmStart(Context& context, Guid predecessor, SecretKey secret)
        : context_(context), predecessor_(predecessor), secret_(secret) {}

    WritePermit& permit() { return permit_; }

    // Null if this manager's own port no longer names the predecessor, or hosts could not reach it.
    Task<SnapshotPtr> make_snapshot(std::shared_ptr<const partition::Intent> intent);
    Task<> tell_hosts(SnapshotPtr provisional);

private:
    struct Told {
        std::size_t ports = 0;
        std::vector<Guid> to_reregister;
    };

    void assume_m_key(PortId id);
    Task<bool> make_full_member(PortId id);
    Task<bool> leads_to(PortId switch_port, Guid host);
    Task<> tell_host(const fabric::Fabric& fabric, fabric::PortIndex port, Told& told);

    Context& context_;
    Inventory& inventory_ = context_.inventory;
    Guid predecessor_;
    SecretKey secret_;
    Lid predecessors_lid_;
    WritePermit permit_{context_.loop, context_.smp, inventory_, context_.own_port};
    // A port that does not answer at once is left to the first sweep.
    DeviceAccess access_{context_.smp, inventory_, &permit_, mad::Patience::brief};
};

}  // namespace weft::sm
