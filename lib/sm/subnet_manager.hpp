// The subnet manager: the one loop that observes, plans, writes the difference and publishes a snapshot.
// A cold start, a lost link, a reload and a takeover differ only in how much is in doubt when a pass begins.
// For the event loop's thread.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <unordered_set>
#include <vector>

#include "base/log.hpp"
#include "base/task_group.hpp"
#include "base/turns.hpp"
#include "base/waiting.hpp"
#include "config/secrets.hpp"
#include "config/settings.hpp"
#include "fabric/aliases.hpp"
#include "fabric/snapshot.hpp"
#include "sm/agenda.hpp"
#include "sm/discovery.hpp"
#include "sm/election.hpp"
#include "sm/inherited_keys.hpp"
#include "sm/link_keeper.hpp"
#include "sm/link_request.hpp"
#include "sm/m_key_keeper.hpp"
#include "sm/memory_keeper.hpp"
#include "sm/registrations.hpp"
#include "sm/status.hpp"
#include "sm/takeover.hpp"
#include "sm/traps.hpp"
#include "sm/verify.hpp"
#include "sm/watch.hpp"

namespace weft::sm {

using SnapshotPtr = std::shared_ptr<const fabric::Snapshot>;

class PolicySource {
public:
    virtual ~PolicySource() = default;
    // Asked in every pass, between observing and planning. Null: there is no policy that can be trusted, so
    // nothing may be configured. Once there has been a policy, there always is one.
    virtual Task<std::shared_ptr<const partition::Intent>> intent_for(SnapshotPtr seen) = 0;
    // Before that, with the ports that another manager has set up by a policy which may be newer.
    virtual Task<> inherit(SnapshotPtr /*seen*/, InheritedKeys /*keys*/) { co_return; }
};

// All of these outlive the subnet manager.
struct Surroundings {
    EventLoop& loop;
    mad::Dispatcher& dispatcher;
    store::StateStore& store;
    Worker& disk;  // the only thread that uses the store
    Events& events;
    Log log;
};

class SubnetManager {
public:
    SubnetManager(const Surroundings& surroundings, const config::SmSettings& settings, bool only_observes);
    SubnetManager(const SubnetManager&) = delete;
    SubnetManager& operator=(const SubnetManager&) = delete;
    ~SubnetManager();

    // `on_pass` is called after each snapshot is published.
    Result<> start(PolicySource& policy, std::function<void()> on_pass);
    void configure(const config::SmSettings& settings);
    void set_secrets(const config::Secrets& secrets);
    void set_protection(const config::ProtectionSettings& settings, const config::Secrets& secrets) {
        m_keys_.configure(settings, secrets);
    }

    // Ends after a whole pass that began after the call.
    Task<> run_pass(std::string cause, bool retry_what_failed);
    // Likewise, but the pass first polls for changes that no trap has told of.
    Task<> look_again(std::string cause);

    // Reads every P_Key table back, and mends what differs.
    Task<Result<Verification>> verify();
    // For an observer: reads the whole fabric again, routes included.
    Task<Result<Survey>> survey();

    // Each ends when the hardware has the change, and goes on to that even if its caller does not wait.
    Task<Result<LinkOutcome>> change_link(LinkRequest request);
    Task<Result<Rebalancing>> rebalance(bool dry_run, std::string requested_by);
    fabric::LinkHolds link_holds() const;

    // What the fabric is to carry from now on. Both may be called before start(), with what was restored.
    // A change gets a light pass, which publishes a snapshot too, but is not counted in the status.
    void set_multicast(std::shared_ptr<const fabric::MulticastDemand> demand);
    void set_aliases(std::shared_ptr<const fabric::AliasGuids> aliases);
    // Sends ClientReregister to those of these end ports that are running.
    void ask_to_reregister(const std::vector<Guid>& end_ports);

    // Likewise to every running port, once this manager is master.
    void doubt_all_registrations() { doubts_all_registrations_ = true; }

    // Every Notice trap that arrives, unless it is forged or muted.
    void listen_to_traps(std::function<void(const wire::Mad& trap)> listener) {
        on_trap_ = std::move(listener);
    }
    // The end ports that a pass found not Active, which have lost whatever they had registered. No port has
    // been activated yet, and that same pass uses what the listener sets.
    void listen_to_new_ports(std::function<void(const std::vector<Guid>& end_ports)> listener) {
        on_new_ports_ = std::move(listener);
    }

    // This one first, then the others as they last answered.
    std::vector<wire::SmInfo> managers() const;
    const Election& election() const { return election_; }
    void listen_to_managers(std::function<void()> listener) { on_managers_ = std::move(listener); }
    // Called when it has won the election, before it looks at what the fabric carries.
    void listen_to_takeover(std::function<void()> listener) { on_takeover_ = std::move(listener); }
    // What other managers are told about this one.
    void set_policy(std::uint64_t digest, partition::Lineage lineage, bool has_edits) {
        election_.set_policy(digest, std::move(lineage), has_edits);
    }
    void set_has_copy(bool has_copy) { election_.set_has_copy(has_copy); }
    Task<> ask_standbys() { return election_.ask_standbys(); }
    // What it wrote earlier may follow a policy that it no longer has, so its own ports are inherited too.
    void doubt_own_writes() { key_inheritance_.doubt_own_writes(); }
    // It stops where it is, for good. To be called before the policy's source is destroyed.
    void halt() { running_.cancel(); }
    // Returns the successor.
    Task<Result<ManagerRecord>> hand_over(HandoverRequest request);
    // Before the process ends: it stops where it is, for good, and hands over if it can.
    Task<> resign();

    // For a standby, from its master.
    void adopt(const Memory& news) { memory_.remember(news); }
    void adopt(fabric::LinkHolds holds) { links_.adopt(std::move(holds)); }
    Task<> store_link_holds() { return links_.save_what_is_left(); }
    bool has_stored_link_holds() const { return links_.is_stored(); }
    const fabric::LinkHolds& stored_link_holds() const { return links_.asked_for(); }

    // One Get straight from the device, for tables that are left to the hardware. A pass may be running.
    Task<Result<wire::LaneMap>> peek_lane_map(fabric::PortId output, PortNumber input);
    Task<Result<wire::ArbitrationBlock>> peek_arbitration(fabric::PortId port,
                                                          wire::ArbitrationBlock::Part part);

    void set_given_names(std::shared_ptr<const config::NodeNames> names) {
        inventory_.set_given_names(std::move(names));
    }
    std::shared_ptr<const Memory> memory() const { return memory_.memory(); }
    SnapshotPtr snapshot() const { return snapshot_; }
    Status status() const;
    Role role() const;  // at this moment, where the status has that of the last pass
    // Whether the end port and its switch port have confirmed the keys of the latest plan, or will get them
    // before they carry traffic.
    bool has_confirmed_keys(Guid end_port) const;
    // The labels of the ports that have not confirmed the lane tables of the latest plan.
    const std::vector<std::string>& unconfirmed_lanes() const { return unconfirmed_lanes_; }

private:
    void serve(const mad::Packet& request);
    void take_trap(const mad::Packet& trap);
    Task<> review_m_keys();
    Task<> renew_leases();
    std::optional<Problem> lack_of_protection() const;
    std::vector<Problem> protection_problems() const;

    Task<> run();
    Task<> poll();
    Task<Verification> look_for_drift(std::vector<fabric::PortIndex> ports);
    Task<> pass(Hints hints);
    Task<> put_in_doubt(const Hints& hints);
    Task<Result<>> observe_and_write();
    void start_afresh();
    Task<Result<>> observe_and_elect();
    Task<Result<>> take_charge();
    void announce_new_ports(const fabric::Fabric& fabric);
    void note_served_ports(const fabric::Fabric& fabric);
    Task<> plan_and_write();
    Task<Result<>> observe();
    void note_registrations();
    Task<> light_pass();

    Task<Result<LinkOutcome>> change_link_in_turn(LinkRequest request);
    Task<Result<Rebalancing>> rebalance_in_turn(bool dry_run, std::string requested_by);
    Task<Result<>> await_hardware(std::string cause);
    Task<> carry_out_holds(Writing& writing, fabric::LinkHolds holds);

    Task<Result<ManagerRecord>> hand_over_in_turn(HandoverRequest request);
    InheritedKeys keys_left_by_unknown_policies(const fabric::Fabric& fabric);
    void review_managers();

    void publish(const Result<>& outcome);
    void review_registration_problems();

    EventLoop& loop_;
    mad::Dispatcher& dispatcher_;
    Events& events_;
    Log log_;
    config::SmSettings settings_;
    config::Secrets secrets_;
    bool only_observes_;
    PolicySource* policy_ = nullptr;
    std::function<void()> on_pass_;
    std::function<void(const wire::Mad&)> on_trap_;
    std::function<void(const std::vector<Guid>&)> on_new_ports_;
    std::function<void()> on_managers_;
    std::function<void()> on_takeover_;

    SmpClient smp_;
    Inventory inventory_;
    DeviceAccess access_{smp_, inventory_};
    DeviceAccess hasty_access_{smp_, inventory_, Patience::brief};
    MKeyKeeper m_keys_{loop_, access_, events_};
    Discovery discovery_{access_};
    Watch watch_{access_};
    Election election_;
    std::vector<Problem> manager_problems_;
    KeyInheritance key_inheritance_;
    // The end ports whose registrations it knew when it last saw them. Nothing if it has yet to serve any, or
    // has stood by since.
    std::optional<std::unordered_set<Guid>> served_ports_;
    bool doubts_all_registrations_ = false;
    MemoryKeeper memory_;
    LinkKeeper links_;

    // How far a manager that has won the election has got.
    enum class Charge : std::uint8_t { none, bringing_up, running };
    Charge charge_ = Charge::none;
    std::shared_ptr<const Plan> plan_;
    std::vector<Problem> plan_problems_;
    bool work_is_left_ = false;
    bool has_tenants_ = false;

    SnapshotPtr snapshot_;
    Status status_;
    std::vector<Guid> unconfirmed_ports_;
    std::vector<std::string> unconfirmed_lanes_;
    std::vector<std::string> unconfirmed_routes_;  // switches, and ports that are to be disabled or enabled
    bool switched_ports_ = false;
    std::vector<PortId> stuck_cables_;
    std::optional<routing::Routes> fresh_routes_;  // for the next pass

    VerificationRound verification_round_;
    TimePoint in_charge_since_;
    Verification last_verification_;
    SnapshotPtr surveyed_;  // null if the last survey failed

    Agenda agenda_;
    TrapReader traps_{agenda_, events_};
    Signal agenda_changed_{loop_};
    Signal pass_ended_{loop_};
    std::uint64_t passes_begun_ = 0;
    std::unique_ptr<Worker> planner_ = loop_.make_worker("planner");
    Registrations registrations_{*planner_};
    std::vector<Problem> registration_problems_;
    // Dry runs and comparisons have a thread of their own, so that they hold up no repair.
    std::unique_ptr<Worker> forecaster_ = loop_.make_worker("forecaster");
    Turns command_turns_{loop_};
    TaskGroup commands_;
    TaskGroup running_;
};

}  // namespace weft::sm
