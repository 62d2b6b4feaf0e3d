// What the subnet manager works with, in a term and between terms.
#pragma once

#include "base/log.hpp"
#include "config/settings.hpp"
#include "election/election.hpp"
#include "election/sm_record.hpp"
#include "fabric/job.hpp"
#include "fabric/snapshot.hpp"
#include "links/drain_guard.hpp"
#include "links/flap_damper.hpp"
#include "sm/oracle.hpp"
#include "sm/program/m_key_keeper.hpp"
#include "sm/program/registrations.hpp"
#include "sm/served_ports.hpp"
#include "sm/smp/write_permit.hpp"
#include "sm/snapshot_builder.hpp"
#include "state/assignments.hpp"

namespace weft::sm {

using SnapshotPtr = std::shared_ptr<const fabric::Snapshot>;

// A switch, or the manager's own port, whose MasterSMLID is not this manager's LID. A master writes that
// before any key.
struct ForeignSmLid {
    Guid node;
    Lid master_sm_lid;
    bool has_our_m_key = false;
};

// Where a master's orders come from.
class PolicySource {
public:
    virtual ~PolicySource() = default;

    virtual election::PolicyFacts facts() const = 0;
    virtual MKeyPolicy m_key_policy() const = 0;
    virtual fabric::LinkHolds link_holds() const = 0;

    // Null unless the log has all that this master had, and nothing else is in doubt.
    virtual std::shared_ptr<const partition::Intent> intent_inherited_from(
        const election::SmRecord& master) const = 0;

    // Before the first Set of a term. False: there is no policy, so the fabric is left to any other manager.
    virtual Task<bool> begin_term(SnapshotPtr seen) = 0;
    // In every sweep, between reading and planning. It is given the foreign MasterSMLIDs found since the last
    // call.
    virtual Task<std::shared_ptr<const partition::Intent>> intent_for(
        SnapshotPtr seen, std::vector<ForeignSmLid> foreign_sm_lids) = 0;
    // Ends when whoever takes over next could tell what is about to be written from a change that it has
    // missed.
    virtual Task<> prepare_to_write(bool changes_keys) = 0;
    // Unless an administrator has changed them meanwhile. It goes on if the caller is cancelled.
    virtual Task<> update_link_holds(fabric::LinkHolds before, fabric::LinkHolds after) = 0;
};

// For the other parts of the manager. Any may be left out.
struct Listeners {
    std::function<void()> on_snapshot = [] {};  // or on stepping down
    std::function<void()> on_managers = [] {};
    std::function<void()> on_takeover = [] {};  // before it looks at what the fabric carries
    // Unless it is forged or muted.
    std::function<void(const wire::Mad& trap)> on_trap = [](const wire::Mad& /*trap*/) {};
    // No port has been activated yet, and the same sweep uses what the listener sets.
    std::function<void(const std::vector<Guid>& ports)> on_new_ports = [](const auto& /*ports*/) {};
    // They have taken ClientReregister since then, and have forgotten what they had joined before.
    std::function<void(const std::vector<Guid>& ports, TimePoint since)> on_reregistration =
        [](const auto& /*ports*/, TimePoint /*since*/) {};
    std::function<void(Guid standby)> on_better_standby = [](Guid /*standby*/) {};
};

// The jobs to route for. It is asked in every sweep, once the policy is in force.
using JobSource = std::function<fabric::Jobs(const fabric::Fabric& fabric, bool begins_term)>;

struct Context {
    EventLoop& loop;
    mad::Dispatcher& dispatcher;
    state::AssignmentKeeper& assignments;
    Events& events;
    Log log;

    config::SmSettings settings;
    PolicySource* policy = nullptr;  // none for an observer
    JobSource jobs = [](const fabric::Fabric& /*fabric*/, bool /*begins_term*/) { return fabric::Jobs{}; };
    Listeners listeners;
    Oracle* oracle = nullptr;

    mad::SmpClient smp{loop, dispatcher, {}};
    Inventory inventory;
    OwnPortCheck own_port{loop, smp, inventory};
    SweepScheduler scheduler;
    SnapshotBuilder snapshots;
    SnapshotPtr snapshot = snapshots.publish(inventory, {});

    std::unique_ptr<Worker> planner = loop.make_worker("planner");
    Registrations registrations{*planner, oracle};
    ServedPorts served_ports;
    links::FlapDamper flaps{loop, events};
    links::DrainGuard drains{events};
    std::optional<routing::Routes> fresh_routes;  // for the next plan to go on from
};

}  // namespace weft::sm
