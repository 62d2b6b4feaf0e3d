// The subnet manager's loop, from the hints that cause a sweep to the snapshot that it publishes.
#include <algorithm>

#include "base/problem_log.hpp"
#include "base/text.hpp"
#include "sm/program/lft.hpp"
#include "sm/reporting.hpp"
#include "sm/smp/workaround_report.hpp"
#include "sm/snapshot_builder.hpp"
#include "sm/subnet_manager.hpp"

namespace weft::sm {
namespace {

using wire::SmState;

bool is_on_a_fabric(const Inventory& inventory) {
    const PortId local = *inventory.local_port();
    return inventory[local.node].is_switch() || inventory[local].far.peer;
}

// A state folder may have been carried to another fabric.
bool may_have_leased_to(const Inventory& inventory, std::span<const fabric::LidLease> leases) {
    if (leases.empty()) return true;
    const bool has_switches = std::ranges::any_of(inventory.reachable_relays(), &Device::is_switch);
    return std::ranges::any_of(leases, [&](const fabric::LidLease& lease) {
        const std::optional<PortId> port = inventory.find_end_port(lease.port);
        return port && port != inventory.local_port() && inventory[port->node].is_switch() == has_switches;
    });
}

}  // namespace

Task<> SubnetManager::start_warm() {
    const election::SmRecord& predecessor = *election_.trusted_predecessor();
    warm_start_ =
        std::make_unique<WarmStart>(context_, predecessor.guid, *election_.credentials().secrets.shared);
    const SnapshotPtr snapshot =
        co_await warm_start_->make_snapshot(context_.policy->intent_inherited_from(predecessor));
    if (snapshot && !restart_.is_pending()) {
        provisional_ = snapshot;
        context_.listeners.on_takeover();
        context_.listeners.on_snapshot();
        co_await warm_start_->tell_hosts(snapshot);
    }
    warm_start_.reset();
    inventory_.clear();
    co_await run();
}

Task<> SubnetManager::run() {
    EventLoop& loop = context_.loop;
    SweepScheduler& scheduler = context_.scheduler;
    TimePoint last_poll = loop.now();
    while (!restart_.is_pending()) {
        const TimePoint next_poll = last_poll + context_.settings.poll_interval;
        // Whatever has been due the longest goes first, so that none of them starves another.
        const TimePoint next =
            std::min({scheduler.next_sweep(), scheduler.next_registration_sweep(), next_poll});
        if (next > loop.now()) {
            co_await scheduled_.wait_until(next);
        } else if (next == scheduler.next_sweep()) {
            co_await sweep(scheduler.take(loop.now()));
        } else if (next == scheduler.next_registration_sweep()) {
            if (context_.registrations.has_changes() && term_) co_await program_registrations();
            scheduler.after_registration_sweep(loop.now());
            note_registrations();
        } else {
            co_await light_sweep();
            last_poll = loop.now();
        }
    }
}

Task<> SubnetManager::light_sweep() {
    if (election_.state() == SmState::not_active) co_return;
    const PollResult result = co_await current_light_sweep().poll();
    traps_.catch_up(context_.loop.now());
    if (!term_) {
        light_sweep_.doubt_next_share();
        hints_at_once("periodic discovery");
        co_return;
    }
    if (result == PollResult::quiet) co_await term_->renew_leases();
    if (result == PollResult::changed) {
        hints_at_once("change found by polling");
    } else if (context_.flaps.has_release_due()) {
        hints_at_once("a link has stopped flapping");
    } else if (current_light_sweep().retry_workarounds(context_.loop.now()) == PollResult::changed) {
        hints_at_once("trying again what devices refused");
    } else {
        co_await term_->read_names_again();
        co_await term_->verify_next_share();
        note_registrations();
        report_workarounds();
        co_await term_->catch_up();
    }
}

void SubnetManager::report_workarounds() {
    constexpr std::size_t most_names = 8;
    std::vector<Problem> problems = workarounds(most_names);
    log_problem_changes(context_.log, workaround_problems_, problems);
    workaround_problems_ = std::move(problems);
}

std::vector<Problem> SubnetManager::workarounds(std::size_t most_names) const {
    return workaround_problems(inventory_, *snapshot()->fabric, context_.settings.smp_timeout, most_names);
}

// It publishes a snapshot too, but is not counted in the status.
Task<> SubnetManager::program_registrations() {
    const std::uint64_t sets_before = context_.smp.statistics().sets;
    co_await term_->program_registrations();
    context_.snapshot =
        with_multicast(*snapshot(), inventory_, context_.registrations.tables_for(term_->plan()->routes));
    context_.log.debug("groups and aliases: {}",
                       counted(context_.smp.statistics().sets - sets_before, "Set"));
    std::vector<Problem> problems = context_.registrations.problems();
    log_problem_changes(context_.log, registration_problems_, problems);
    registration_problems_ = std::move(problems);
    if (!restart_.is_pending()) context_.listeners.on_snapshot();
}

Task<> SubnetManager::sweep(Hints hints) {
    const std::uint64_t number = ++last_sweep_begun_;
    const TimePoint began = context_.loop.now();
    const mad::ClientStatistics before = context_.smp.statistics();

    co_await put_in_doubt(hints);
    inventory_.count_sweep();
    const Result<> outcome = co_await discover_and_program();
    if (hints.survey && outcome && is_on_a_fabric(inventory_))
        surveyed_ = co_await with_lfts_read(reader_, *next_snapshot({}));
    if (restart_.is_pending()) co_return;

    status_.last_sweep = {.cause = std::move(hints.cause),
                          .ended = context_.loop.wall_now(),
                          .took = context_.loop.now() - began,
                          .gets = context_.smp.statistics().gets - before.gets,
                          .sets = context_.smp.statistics().sets - before.sets};
    last_sweep_ended_ = number;
    publish(outcome);
    note_registrations();
    // On a restless fabric no poll is ever quiet.
    if (term_) co_await term_->renew_leases();
    if (term_) co_await term_->catch_up();
}

Task<> SubnetManager::put_in_doubt(const Hints& hints) {
    if (hints.survey) surveyed_.reset();
    if (hints.survey || election_.state() == SmState::not_active) {
        inventory_.clear();
        co_return;
    }
    if (hints.verify && term_) verification_ = co_await term_->verify_all();
    if (hints.poll_first) co_await current_light_sweep().poll();
    if (hints.retry) light_sweep_.doubt_what_failed();
    for (const PortId id : hints.links_changed) light_sweep_.doubt_links_of(id);
    for (const PortId id : hints.ports_changed) light_sweep_.doubt_description_of(id);
    for (const PortId id : hints.silent_ports) light_sweep_.doubt_path_to(id);
}

// Each step may end the term, and the rest is then left to the next sweep.
Task<Result<>> SubnetManager::discover_and_program() {
    const bool only_observes = context_.policy == nullptr;
    Discovery discovery{reader_};
    Task<Result<>> reading = term_ ? term_->discover() : discovery.observe({.reads_keys = only_observes});
    const Result<> read = co_await reading;
    if (restart_.is_pending()) co_return read;
    if (!read || !is_on_a_fabric(inventory_)) {
        election_.start_over();
        co_return read;
    }
    knows_fabric_ = term_ || may_have_leased_to(inventory_, context_.assignments.all()->leases);
    co_await election_.survey();
    if (!only_observes && !restart_.is_pending()) co_await election_.decide();
    if (election_.state() == SmState::standby) context_.served_ports.stand_by();
    if (election_.state() != SmState::master || restart_.is_pending()) co_return read;

    if (!term_) {
        term_ = std::make_unique<MasterTerm>(context_);
        const Result<bool> has_begun = co_await term_->begin();
        if (!has_begun.value_or(false)) {
            term_.reset();
            if (has_begun && !restart_.is_pending()) election_.abstain();
            co_return has_begun.map([](bool /*has_begun*/) {});
        }
        // It has read more of the fabric, where another manager may be.
        co_await election_.survey();
        if (!restart_.is_pending()) co_await election_.decide();
        if (restart_.is_pending()) co_return read;
    }
    co_await term_->program();
    knows_fabric_ = true;
    co_return read;
}

SnapshotPtr SubnetManager::next_snapshot(const Written& written) {
    std::ignore = term_ ? term_->look() : context_.snapshots.catch_up(inventory_);
    SnapshotPtr next = context_.snapshots.publish(inventory_, written);
    if (context_.oracle != nullptr) context_.oracle->check_snapshot(inventory_, written, *next);
    return next;
}

void SubnetManager::publish(const Result<>& outcome) {
    const SnapshotPtr before = snapshot();
    const Plan* plan = term_ ? term_->plan().get() : nullptr;
    context_.snapshot = next_snapshot(
        plan != nullptr ? Written{plan, context_.registrations.tables_for(plan->routes)} : Written{});
    has_standbys_picture_ = election_.state() == SmState::standby;
    if (role() == Role::master || !term_) provisional_.reset();
    if (context_.policy == nullptr)
        context_.snapshot = with_observed_partitions(*snapshot(), before->virtual_fabrics);
    const fabric::Fabric& fabric = *snapshot()->fabric;

    std::vector<Problem> problems = discovery_problems(inventory_, fabric);
    if (!outcome)
        problems.push_back({"local_port_silent", "cannot use the local port: " + outcome.error().message});
    if (term_) std::ranges::move(term_->problems_of(snapshot()->fabric), std::back_inserter(problems));
    const bool fabric_is_in_error =
        std::ranges::count(problems, Problem::Severity::error, &Problem::severity) > 0;
    context_.scheduler.after_sweep(context_.loop.now(),
                                   fabric_is_in_error || (term_ && term_->unconfirmed().is_any));
    if (term_) std::ranges::copy(term_->problems_of_plan(), std::back_inserter(problems));
    std::vector<Problem> of_registrations =
        term_ ? context_.registrations.problems() : std::vector<Problem>{};

    if (term_) context_.flaps.observe(snapshot()->fabric);
    if (before->fabric != snapshot()->fabric)
        record_link_changes(context_.log, context_.events, *before->fabric, fabric);
    log_sweep(context_.log, *status_.last_sweep, fabric);
    log_problem_changes(context_.log, status_.problems, problems);
    log_problem_changes(context_.log, registration_problems_, of_registrations);
    if (std::exchange(status_.role, role()) != role()) context_.log.info("now {}", to_string(role()));

    status_.problems = std::move(problems);
    registration_problems_ = std::move(of_registrations);
    report_workarounds();
    if (!inventory_.is_distrusted()) vendor_survey_.follow(inventory_, snapshot()->fabric);
    ++status_.sweeps;
    sweep_ended_.notify_all();
    on_remote_sm_change();
    context_.listeners.on_snapshot();
}

}  // namespace weft::sm
