// What the stages of one sweep share. Each stage compares the plan with what the devices confirmed, and
// writes only the difference.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/task_group.hpp"
#include "fabric/cables.hpp"
#include "sm/plan.hpp"
#include "sm/smp/device_access.hpp"
#include "sm/sweep_scheduler.hpp"

namespace weft::sm {

struct Writing {
    DeviceAccess& access;
    const Plan& plan;
    std::uint64_t subnet_prefix;
    const SweepScheduler* yields_to = nullptr;  // in a registration sweep

    fabric::PortList dirty;  // as of the last call of dirty_ports()
    std::size_t edits_seen = 0;

    std::vector<std::string> failures;  // "leaf01:3: Set(PortInfo): no answer"
    bool restarted_links = false;       // they come up in the next sweep
    bool restarted_own_link = false;
    bool met_silence = false;
    bool met_change = false;  // in the fabric, since it was read
    std::vector<fabric::PortIndex> links_to_restart;
    std::vector<PortId> activated_hosts;
    std::vector<Guid> reregistered;
    // Looked up at first use, since every stage asks about every port.
    mutable fabric::PerNode<const Device*> devices =
        fabric::PerNode<const Device*>(plan.fabric->nodes().size());

    const fabric::Fabric& fabric() const { return *plan.fabric; }
    // Those for which the plan or the inventory has changed, up to this moment, and their peers. Every other
    // port is as planned.
    const fabric::PortList& dirty_ports();
    void add_dirty_ports(fabric::PortList ports, std::span<const Guid> nodes);

    const Device& device_of(fabric::PortIndex port) const {
        const Device*& device = devices[fabric()[port].node];
        if (device == nullptr) device = &access.inventory()[fabric().node_of(port).guid];
        return *device;
    }
    const PortRecord& record_of(fabric::PortIndex port) const {
        return device_of(port)[fabric()[port].number];
    }
    Device& edit_device_of(fabric::PortIndex port) const {
        return access.inventory().edit(fabric().node_of(port).guid);
    }
    PortRecord& edit(fabric::PortIndex port) const { return access.inventory().edit(fabric().id_of(port)); }

    bool has(Workaround kind, fabric::PortIndex port) const {
        return device_of(port).workarounds.has(kind, fabric()[port].number);
    }
    void note(Workaround kind, fabric::PortIndex port, std::string evidence) const {
        access.inventory().note_workaround(fabric().id_of(port), kind, std::move(evidence));
    }
    void forget(Workaround kind, fabric::PortIndex port) const {
        access.inventory().forget_workaround(fabric().id_of(port), kind);
    }

    // It answers, and nothing has put it in doubt since the plan was made.
    bool is_writable(fabric::PortIndex port) const;
    // Only a registration sweep does. A link may be gone, and it must not stand in the way of the sweep that
    // mends that.
    bool has_given_up() const { return yields_to != nullptr && (met_silence || yields_to->has_sweep_due()); }
    // Returns whether the outcome was good, and keeps it if not.
    bool check(fabric::PortIndex port, const Result<>& outcome);
    // Ordered so that neighbours in the list are on different switches, since each switch has a small window.
    std::vector<fabric::PortIndex> spread(const std::vector<fabric::PortIndex>& ports) const;
};

}  // namespace weft::sm
