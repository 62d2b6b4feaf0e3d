// The "diff and write" step. Each stage compares the plan with what the devices confirmed, and writes only
// the difference. A stage passes over what an earlier one could not confirm; the next pass takes it up.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "multicast/planner.hpp"
#include "sm/device_access.hpp"
#include "sm/plan.hpp"
#include "sm/sweep_scheduler.hpp"

namespace weft::sm {

class Registrations;

// What the stages of one pass share.
struct Writing {
    DeviceAccess& access;
    const Plan& plan;
    std::uint64_t subnet_prefix;
    const SweepScheduler* yields_to = nullptr;  // in a light pass

    std::vector<std::string> failures;  // "leaf01:3: Set(PortInfo): no answer"
    bool restarted_links = false;       // they come up in the next pass
    bool restarted_own_link = false;
    bool met_silence = false;
    bool met_change = false;  // in the fabric, since it was read
    std::vector<fabric::PortIndex> links_to_restart;
    std::vector<PortId> activated_hosts;
    std::vector<Guid> reregistered;
    // Looked up at first use, since every stage asks about every port.
    mutable fabric::PerNode<Device*> devices = fabric::PerNode<Device*>(plan.fabric->nodes().size());

    const fabric::Fabric& fabric() const { return *plan.fabric; }
    Device& device_of(fabric::PortIndex port) const {
        Device*& device = devices[fabric()[port].node];
        if (device == nullptr) device = &access.inventory()[fabric().node_of(port).guid];
        return *device;
    }
    PortRecord& record_of(fabric::PortIndex port) const { return device_of(port)[fabric()[port].number]; }

    bool has(Workaround kind, fabric::PortIndex port) const {
        return device_of(port).workarounds.has(kind, fabric()[port].number);
    }
    void note(Workaround kind, fabric::PortIndex port, std::string evidence) const {
        device_of(port).workarounds.note(kind, fabric()[port].number, std::move(evidence));
    }

    // It answers, and nothing has put it in doubt since the plan was made.
    bool is_writable(fabric::PortIndex port) const;
    // Only a light pass does. A link may be gone, and it must not stand in the way of the pass that mends
    // that.
    bool has_given_up() const { return yields_to != nullptr && (met_silence || yields_to->has_pass_due()); }
    // Returns whether the outcome was good, and keeps it if not.
    bool check(fabric::PortIndex port, const Result<>& outcome);
    // Ordered so that neighbours in the list are on different switches, since each switch has a small window.
    std::vector<fabric::PortIndex> spread(const std::vector<fabric::PortIndex>& ports) const;
};

// The settings of the manager's own port, and of the switches' ports 0. They come first, so that a switch
// names the master that last wrote its keys.
Task<> write_master_sm_lids(Writing& writing);

// P_Key tables: every removal, then every addition, so that no port is ever in its old and its new partition.
Task<> write_keys(Writing& writing);
// Or it will not show or keep them, and the plan isolates nobody.
bool has_planned_keys(const Writing& writing, fabric::PortIndex port);
bool holds_planned_keys(const Writing& writing, fabric::PortIndex port);

// LIDs, enforcement, and the MTU and lanes of links that are coming up.
Task<> write_port_settings(Writing& writing);
bool has_planned_settings(const Writing& writing, fabric::PortIndex port);
// Its LID must read back, and so must enforcement where isolation rests on it.
bool ignores_what_matters(const Writing& writing, fabric::PortIndex port);
// A Set that gives the port its planned settings and this state.
wire::PortInfo planned_port_info(const Writing& writing, fabric::PortIndex port, wire::PortState state);

// Sends ClientReregister to the ports that are marked for it, and have not had it with their settings.
Task<> ask_to_reregister(Writing& writing);

// SL-to-VL and VL arbitration tables, while the policy uses them and until they are put right afterwards.
Task<> write_lanes(Writing& writing);
bool has_planned_lanes(const Writing& writing, fabric::PortIndex port);
std::uint8_t planned_high_priority_limit(const Writing& writing, fabric::PortIndex port);
std::vector<std::string> ports_without_planned_lanes(const Writing& writing);  // their labels
// Where the hardware cannot give the virtual fabrics what the policy asks for.
std::vector<Problem> lane_problems(const Writing& writing);

// What the switches hold, for a new master to keep. Null for a table that is not in use.
Task<fabric::ForwardingTables> read_routes(DeviceAccess& access, const fabric::Fabric& fabric);
Task<std::shared_ptr<const fabric::Snapshot>> with_held_routes(DeviceAccess& access, fabric::Snapshot seen);
// A switch is running if any of its links is Active. Those are written in an order that makes no loop.
bool has_active_link(const fabric::Fabric& fabric, fabric::NodeIndex node);
Task<> write_idle_routes(Writing& writing);
Task<> write_running_routes(Writing& writing, Worker& planner);
// A cable that is about to become Active may have been moved, and old routes into it could then circle.
// False if a switch did not confirm.
Task<bool> close_stale_exits(Writing& writing, Worker& planner);
std::vector<Guid> switches_without_lft(const Inventory& inventory);
bool has_planned_routes(const Writing& writing, fabric::NodeIndex node);

// Multicast tables: every removal, on all switches, then every addition, so that no packet ever loops.
Task<> write_multicast(Writing& writing, const multicast::Trees& trees);
// It refuses its table, and has no hosts.
bool is_left_out_of_trees(const Writing& writing, fabric::NodeIndex node);

// Takes links to Armed and on to Active, but only those whose keys, settings, lanes and routes are set.
// Between switches, a running one may still have its old routes, which do not use the link.
Task<> activate_inner_links(Writing& writing);
std::vector<PortId> inactive_inner_links(const Writing& writing);  // each by one end, in order
// For the next plan to keep off: those, and the ones that were stuck before and are down just now.
std::vector<PortId> stuck_cables_after(const Writing& writing);
// For a new master: the cables between running switches that are not Active.
std::vector<PortId> stuck_cables_in(const fabric::Fabric& fabric);
// In between Armed and Active it asks the switches whether any link has restarted since it was read.
Task<> activate_host_links(Writing& writing);

// The GUIDs, in order, of the end ports that, or whose guards, have not confirmed their keys or enforcement.
std::vector<Guid> ports_without_planned_keys(const Writing& writing);

// All the stages, in the order in which a port's first packet finds its keys and its route in place.
Task<> write_plan(Writing& writing, Registrations& registrations, Worker& planner);

}  // namespace weft::sm
