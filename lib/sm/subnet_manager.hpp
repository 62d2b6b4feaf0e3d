// The subnet manager: the one loop that reads the fabric, takes part in the election and, in a term as
// master, writes the difference from its plan. A cold start, a lost link, a reload and a takeover differ only
// in how much is in doubt when a sweep begins. For the event loop's thread.
#pragma once

#include "fabric/aliases.hpp"
#include "sm/discover/traps.hpp"
#include "sm/discover/vendor_survey.hpp"
#include "sm/inventory_view.hpp"
#include "sm/master_term.hpp"
#include "sm/status.hpp"
#include "sm/takeover.hpp"
#include "sm/warm_start.hpp"

namespace weft::sm {

class SubnetManager final : private election::Listener {
public:
    // All four must outlive it.
    SubnetManager(EventLoop& loop, mad::Dispatcher& dispatcher, state::AssignmentKeeper& assignments,
                  Events& events, Log log);
    SubnetManager(const SubnetManager&) = delete;
    SubnetManager& operator=(const SubnetManager&) = delete;
    ~SubnetManager() override;

    void configure(const config::SmSettings& settings, const config::Secrets& secrets = {},
                   bool has_given_secret = false);
    void set_given_names(std::shared_ptr<const config::NodeNames> names) {
        inventory_.set_given_names(std::move(names));
    }
    void take_jobs_from(JobSource jobs) { context_.jobs = std::move(jobs); }
    void set_oracle(Oracle* oracle) { context_.oracle = oracle; }

    // With no policy it only observes.
    void start(PolicySource* policy, Listeners listeners);
    // It stops where it is, for good. To be called before the policy's source is destroyed.
    void halt();

    void request_sweep(std::string_view cause) { hints_at_once(cause); }
    // Each ends after a whole sweep that began after the call. The second first polls for changes that no
    // trap has told of.
    Task<> run_sweep(std::string cause, bool retry_what_failed = false);
    Task<> poll_and_sweep(std::string cause);
    // Reads every P_Key table back, and mends what differs.
    Task<Result<Verification>> verify();
    // For an observer: reads the whole fabric again, routes included.
    Task<Result<Survey>> survey();

    // What the fabric is to carry from now on. Both may be called before start(), with what was restored.
    void set_multicast(std::shared_ptr<const fabric::MulticastDemand> demand);
    void set_aliases(std::shared_ptr<const fabric::AliasGuids> aliases);
    // Sends ClientReregister to those of these end ports that are running.
    void ask_to_reregister(const std::vector<Guid>& end_ports);
    void reregister_all_except(const std::set<Guid>& ports) {
        context_.served_ports.doubt_all_but({ports.begin(), ports.end()});
    }
    bool owes_reregistration() const;  // to a running port, which may be one that does not answer
    void route_from(std::optional<routing::Routes> routes) { context_.fresh_routes = std::move(routes); }
    links::FlapDamper& flaps() { return context_.flaps; }
    links::DrainGuard& drains() { return context_.drains; }

    // One Get straight from the device, for tables that are left to the hardware. A sweep may be running.
    Task<Result<wire::Sl2VlTable>> peek_sl2vl(fabric::PortId output, PortNumber input);
    Task<Result<wire::VlArbBlock>> peek_vlarb(fabric::PortId port, wire::VlArbBlock::Part part);

    election::Election& election() { return election_; }
    const election::Election& election() const { return election_; }
    SnapshotPtr snapshot() const { return context_.snapshot; }
    SnapshotPtr provisional_snapshot() const {
        return provisional_;
    }  // null but during a warm start's first sweep
    Status status() const;
    Role role() const;
    Lid own_lid() const { return inventory_.own_lid(); }
    std::vector<Problem> workarounds(std::size_t most_names) const;
    const VendorSurvey& vendor_survey() const { return vendor_survey_; }
    bool has_seen_m_keys() const { return inventory_.has_seen_m_keys(); }
    bool has_m_keys() const;  // any port, as it was last read or written

    // Every Set and every change of policy needs this.
    bool may_write() const { return term_ && !term_->permit().is_revoked() && election_.may_write(); }
    // The same, once its own port has shown that it is still in touch.
    Task<bool> confirm_term();
    // Null unless it is master. Valid until the next co_await.
    const MasterTerm* term() const { return role() == Role::master ? term_.get() : nullptr; }
    // Whether the end port and its switch port have confirmed the keys of the latest plan, or will get them
    // before they carry traffic.
    bool has_confirmed_keys(Guid end_port) const;
    bool may_hide_ports() const;  // one that is not to be seen may be running behind a silent switch

private:
    election::PolicyFacts policy_facts() const override;
    void look_at(Guid port, std::string_view cause) override;
    void check_path_to(Guid port, std::string_view cause) override;
    void reconsider(std::string_view cause) override;
    void step_down() override { end_term("another manager is master"); }
    void start_afresh(std::string_view cause) override;
    void fail_back(Guid standby) override { context_.listeners.on_better_standby(standby); }
    void on_remote_sm_change() override;
    bool can_start_warm() const override;

    Hints& hints_at_once(std::string_view cause);
    void end_term(std::string_view cause);
    void serve(const mad::Packet& request);
    void take_trap(const mad::Packet& trap);
    void note_registrations();

    // In sweep.cpp.
    Task<> start_warm();
    Task<> run();
    SnapshotPtr next_snapshot(const Written& written);
    Task<> light_sweep();
    LightSweep& current_light_sweep() {
        return term_ ? term_->light_sweep() : light_sweep_;
    }  // only a term shows M_Keys
    Task<> program_registrations();
    Task<> sweep(Hints hints);
    Task<> put_in_doubt(const Hints& hints);
    Task<Result<>> discover_and_program();
    void publish(const Result<>& outcome);
    void report_workarounds();

    Context context_;
    Inventory& inventory_ = context_.inventory;
    DeviceAccess reader_{context_.smp, inventory_};
    LightSweep light_sweep_{reader_};
    TrapReader traps_{context_.scheduler, context_.events};
    VendorSurvey vendor_survey_{context_.loop, context_.dispatcher};
    InventoryView view_{inventory_};
    election::Election election_{context_.loop, context_.dispatcher, view_, context_.events, *this};
    std::unique_ptr<MasterTerm> term_;

    bool has_standbys_picture_ = false;  // the last sweep ended with this manager a standby
    std::unique_ptr<WarmStart> warm_start_;
    SnapshotPtr provisional_;
    Status status_;
    std::vector<Problem> manager_problems_;
    std::vector<Problem> registration_problems_;
    std::vector<Problem> workaround_problems_;
    bool knows_fabric_ = true;  // it has given a LID to one of its switches
    std::optional<Verification> verification_;
    SnapshotPtr surveyed_;  // null if the last survey failed

    std::uint64_t last_sweep_begun_ = 0;
    std::uint64_t last_sweep_ended_ = 0;
    Signal scheduled_{context_.loop};
    Signal sweep_ended_{context_.loop};
    bool is_halted_ = false;
    Timer restart_;  // pending from the end of a term until the loop has been started again
    TaskGroup running_;
};

}  // namespace weft::sm
