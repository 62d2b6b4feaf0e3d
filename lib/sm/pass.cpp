// One pass of the subnet manager's loop, from the hints that caused it to the snapshot that it publishes.
#include <algorithm>

#include "base/problem_log.hpp"
#include "base/text.hpp"
#include "sm/picture.hpp"
#include "sm/reporting.hpp"
#include "sm/subnet_manager.hpp"
#include "sm/writing.hpp"

namespace weft::sm {
namespace {

bool is_on_a_fabric(const Inventory& inventory) {
    const PortId local = *inventory.local_port();
    return inventory[local.node].is_switch() || inventory[local].far.peer;
}

Task<SnapshotPtr> with_held_routes(DeviceAccess& access, fabric::Snapshot seen) {
    fabric::ForwardingTables held = co_await read_routes(access, *seen.fabric);
    seen.routes = std::make_shared<const fabric::ForwardingTables>(std::move(held));
    co_return std::make_shared<const fabric::Snapshot>(std::move(seen));
}

}  // namespace

Task<> SubnetManager::pass(Hints hints) {
    ++passes_begun_;
    const TimePoint began = loop_.now();
    const mad::ClientStatistics sent_before = smp_.statistics();

    co_await put_in_doubt(hints);
    inventory_.begin_pass();
    work_is_left_ = false;
    plan_problems_.clear();
    const Result<> outcome = co_await observe_and_write();
    if (hints.survey) {
        surveyed_.reset();
        if (outcome && is_on_a_fabric(inventory_)) {
            const SnapshotPtr seen = snapshot_of(inventory_, {}, snapshot_.get());
            surveyed_ = co_await with_held_routes(access_, *seen);
        }
    }

    status_.last_pass = {.cause = std::move(hints.cause),
                         .ended = loop_.wall_now(),
                         .took = loop_.now() - began,
                         .gets = smp_.statistics().gets - sent_before.gets,
                         .sets = smp_.statistics().sets - sent_before.sets};
    publish(outcome);
    // On a restless fabric no poll is ever quiet.
    co_await renew_leases();
}

void SubnetManager::start_afresh() {
    inventory_.clear();
    election_.note_fresh_start();
    key_inheritance_.start_afresh();
    charge_ = Charge::none;
}

Task<> SubnetManager::put_in_doubt(const Hints& hints) {
    if (hints.survey || election_.needs_fresh_start() || inventory_.is_distrusted() ||
        election_.state() == wire::SmState::not_active) {
        start_afresh();
        co_return;
    }
    if (hints.verify && charge_ != Charge::none)
        last_verification_ = co_await look_for_drift(ports_with_keys(*plan_));
    if (hints.poll_first) co_await watch_.poll();
    if (hints.retry) watch_.doubt_what_failed();
    for (const PortId id : hints.links_changed) watch_.doubt_links_of(id);
    for (const PortId id : hints.ports_changed) watch_.doubt_description_of(id);
    for (const PortId id : hints.silent_ports) watch_.doubt_way_to(id);
}

Task<Result<>> SubnetManager::observe() {
    const ObserveMode mode{.as_master = charge_ != Charge::none,
                           .reads_keys = only_observes_ || election_.state() == wire::SmState::master};
    const Result<> observed = co_await discovery_.observe(mode);
    if (observed && !only_observes_) co_await review_m_keys();
    co_return observed;
}

Task<Result<>> SubnetManager::observe_and_elect() {
    Result<> observed = co_await observe();
    if (observed && inventory_.is_distrusted()) {
        start_afresh();
        observed = co_await observe();
    }
    if (!observed || !is_on_a_fabric(inventory_)) {
        election_.start_over();
        co_return observed;
    }
    co_await election_.survey();
    if (!only_observes_) co_await election_.decide();
    co_return observed;
}

Task<Result<>> SubnetManager::observe_and_write() {
    Result<> observed = co_await observe_and_elect();
    // Twice at most in this pass, so that managers that keep changing do not keep its callers waiting.
    for (unsigned round = 0; round < 2 && observed && election_.needs_fresh_start(); ++round) {
        start_afresh();
        observed = co_await observe_and_elect();
    }
    if (election_.state() == wire::SmState::standby) served_ports_.reset();
    if (election_.needs_fresh_start()) agenda_.soon(loop_.now(), "another manager has changed");
    if (election_.state() != wire::SmState::master || election_.needs_fresh_start()) {
        charge_ = Charge::none;
    } else if (charge_ == Charge::none) {
        observed = co_await take_charge();
    }
    if (observed && charge_ != Charge::none) co_await plan_and_write();
    if (inventory_.is_distrusted()) agenda_.soon(loop_.now(), "the fabric is not as it was read");
    co_return observed;
}

// Nothing is written before there is a policy, and without one the fabric is left to any other manager.
Task<Result<>> SubnetManager::take_charge() {
    // A rival may have led and died while this one was still looking. The local port then names it.
    Result<> observed = co_await access_.read_port(*inventory_.local_port());
    if (observed && !inventory_.is_distrusted()) observed = co_await observe();
    if (!observed || inventory_.is_distrusted()) co_return observed;
    plan_.reset();
    const SnapshotPtr seen = sketch_of(inventory_, *snapshot_);
    const std::shared_ptr<const partition::Intent> intent = co_await policy_->intent_for(seen);
    if (!intent) {
        election_.abstain();
        co_return observed;
    }
    charge_ = Charge::bringing_up;
    if (on_takeover_) on_takeover_();
    in_charge_since_ = loop_.now();
    co_await watch_.acknowledge_changes();
    observed = co_await observe();
    if (observed) {
        co_await registrations_.take_over(access_);
    } else {
        charge_ = Charge::none;
    }
    co_return observed;
}

void SubnetManager::announce_new_ports(const fabric::Fabric& fabric) {
    // Nothing shows what a port has registered that another manager brought up out of this one's reach.
    if (std::exchange(doubts_all_registrations_, false)) served_ports_.emplace();
    std::vector<Guid> new_ports;
    for (const fabric::PortIndex port : fabric.end_ports()) {
        // A base port 0 has no state of its own, and nothing behind it that could register.
        const bool has_state = !fabric.node_of(port).is_switch() || fabric.node_of(port).enhanced_port0;
        if (has_state && !fabric[port].is_active()) new_ports.push_back(fabric[port].guid);
        PortRecord& record = inventory_[fabric.id_of(port)];
        const bool is_stranger = served_ports_ && !served_ports_->contains(fabric[port].guid);
        if (is_stranger && record.is_active() && !record.missed_keys) record.must_reregister = true;
    }
    if (on_new_ports_ && !new_ports.empty()) on_new_ports_(new_ports);
}

void SubnetManager::note_served_ports(const fabric::Fabric& fabric) {
    // What a port confirmed before a fresh read may have reached another, so only those seen since count.
    if (!served_ports_ || charge_ == Charge::bringing_up) served_ports_.emplace();
    for (const fabric::PortIndex port : fabric.end_ports()) {
        const PortRecord& record = inventory_[fabric.id_of(port)];
        if (record.state() >= wire::PortState::armed && !record.must_reregister && !record.missed_keys) {
            served_ports_->insert(fabric[port].guid);
        } else {
            served_ports_->erase(fabric[port].guid);
        }
    }
}

Task<> SubnetManager::plan_and_write() {
    SnapshotPtr seen = sketch_of(inventory_, *snapshot_);
    if (!plan_) seen = co_await with_held_routes(access_, *seen);
    InheritedKeys inherited = keys_left_by_unknown_policies(*seen->fabric);
    if (!inherited.empty()) co_await policy_->inherit(seen, std::move(inherited));
    const std::shared_ptr<const partition::Intent> intent = co_await policy_->intent_for(seen);
    announce_new_ports(*seen->fabric);
    links_.flaps().observe(seen->fabric);
    co_await links_.note_new_cables(*seen->fabric);
    const Orders orders{.lmc = static_cast<std::uint8_t>(settings_.lmc),
                        .holds = links_.all(),
                        .stuck_cables = plan_ ? stuck_cables_ : stuck_cables_in(*seen->fabric),
                        .routes = std::exchange(fresh_routes_, {})};
    auto job = [seen, intent, orders, memory = memory_.memory(), previous = plan_] {
        return std::make_shared<const Plan>(make_plan(*seen, *intent, *memory, orders, previous.get()));
    };
    plan_ = co_await compute_on(*planner_, std::move(job));
    memory_.remember({plan_->new_leases, plan_->keys.changed_pasts});

    Writing writing{access_, *plan_, settings_.subnet_prefix};
    co_await write_plan(writing, registrations_, *planner_);
    note_served_ports(*plan_->fabric);
    const PollResult meanwhile = co_await watch_.prove_new_links();
    if (meanwhile != PollResult::quiet || writing.met_change)
        agenda_.soon(loop_.now(), "change during the last pass");

    stuck_cables_ = stuck_cables_after(writing);
    if (stuck_cables_ != plan_->stuck_cables) agenda_.soon(loop_.now(), "a cable is slow to become Active");

    plan_problems_ = plan_->problems;
    std::ranges::move(lane_problems(writing), std::back_inserter(plan_problems_));
    unconfirmed_ports_ = ports_without_planned_keys(writing);
    unconfirmed_lanes_ = ports_without_planned_lanes(writing);
    co_await carry_out_holds(writing, orders.holds);
    report(plan_problems_, {"write_failed", "devices did not take their configuration"}, writing.failures);
    work_is_left_ = writing.restarted_links || !writing.failures.empty() || !unconfirmed_ports_.empty() ||
                    !unconfirmed_lanes_.empty() ||
                    std::ranges::any_of(inventory_.devices(),
                                        [](const auto& entry) { return entry.second.has_idle_port0(); });
    if (!writing.restarted_links) charge_ = Charge::running;
    has_tenants_ = std::ranges::any_of(intent->policy.partitions, [](const config::Partition& partition) {
        return partition.pkey != default_partition;
    });
}

// It trusts the plan and the inventory as they are. Whatever goes wrong is left to a whole pass.
Task<> SubnetManager::light_pass() {
    const std::uint64_t sets_before = smp_.statistics().sets;
    Writing writing{hasty_access_, *plan_, settings_.subnet_prefix, &agenda_};
    co_await registrations_.write(writing);
    if (writing.met_silence || (!writing.failures.empty() && !work_is_left_))
        agenda_.soon(loop_.now(), "groups or aliases left unwritten");

    snapshot_ = with_multicast(*snapshot_, inventory_, registrations_.tables_for(plan_->routes));
    log_.debug("groups and aliases: {}", counted(smp_.statistics().sets - sets_before, "Set"));
    review_registration_problems();
    on_pass_();
}

void SubnetManager::review_registration_problems() {
    std::vector<Problem> problems;
    if (charge_ != Charge::none) problems = registrations_.problems();
    log_problem_changes(log_, registration_problems_, problems);
    registration_problems_ = std::move(problems);
}

Role SubnetManager::role() const {
    if (!inventory_.local_port()) return Role::discovering;
    if (only_observes_) return Role::observing;
    if (election_.state() == wire::SmState::standby) return Role::standby;
    return charge_ == Charge::running ? Role::master : Role::discovering;
}

void SubnetManager::publish(const Result<>& outcome) {
    const bool was_written = outcome && charge_ != Charge::none;
    const SnapshotPtr before = snapshot_;
    snapshot_ = snapshot_of(
        inventory_, was_written ? Written{plan_.get(), registrations_.tables_for(plan_->routes)} : Written{},
        before.get());
    if (only_observes_) snapshot_ = with_observed_partitions(*snapshot_);
    const fabric::Fabric& fabric = *snapshot_->fabric;

    std::vector<Problem> problems = discovery_problems(inventory_, fabric);
    if (!outcome)
        problems.push_back({"local_port_silent", "cannot use the local port: " + outcome.error().message});
    if (role() == Role::master)
        std::ranges::move(configuration_problems(fabric, *plan_->fabric, has_tenants_),
                          std::back_inserter(problems));
    std::ranges::move(protection_problems(), std::back_inserter(problems));
    const bool fabric_is_in_error =
        std::ranges::count(problems, Problem::Severity::error, &Problem::severity) > 0;
    agenda_.after_pass(loop_.now(), work_is_left_ || fabric_is_in_error);
    std::ranges::move(plan_problems_, std::back_inserter(problems));

    if (was_written) links_.flaps().observe(snapshot_->fabric);
    if (before->fabric != snapshot_->fabric) record_link_changes(log_, events_, *before->fabric, fabric);
    log_pass(log_, *status_.last_pass, fabric);
    log_problem_changes(log_, status_.problems, problems);
    review_registration_problems();
    if (role() != status_.role) log_.info("now {}", to_string(role()));

    status_.role = role();
    status_.problems = std::move(problems);
    ++status_.passes;
    pass_ended_.notify_all();
    review_managers();
    on_pass_();
}

}  // namespace weft::sm
