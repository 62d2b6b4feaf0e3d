#include "sm/subnet_manager.hpp"

#include <algorithm>

#include "sm/picture.hpp"
#include "sm/reporting.hpp"
#include "sm/traps.hpp"
#include "sm/writing.hpp"

namespace weft::sm {
namespace {

using wire::SmState;

constexpr Duration leader_check_interval = 1s;
// Everything has just been read or written.
constexpr Duration rest_before_verifying = 30s;
constexpr std::array smp_classes{wire::MadClass::subnet, wire::MadClass::subnet_directed};

mad::ClientLimits limits_of(const config::SmSettings& settings) {
    return {.window = settings.smp_window,
            .window_per_gate = settings.smp_window_per_switch,
            .timeout = settings.smp_timeout,
            .retries = settings.smp_retries};
}

bool is_on_a_fabric(const Inventory& inventory) {
    const PortId local = *inventory.local_port();
    return inventory[local.node].is_switch() || inventory[local].far.peer;
}

}  // namespace

SubnetManager::SubnetManager(const Surroundings& surroundings, config::SmSettings settings,
                             bool only_observes)
    : loop_(surroundings.loop),
      dispatcher_(surroundings.dispatcher),
      events_(surroundings.events),
      log_(surroundings.log),
      only_observes_(only_observes),
      smp_(loop_, dispatcher_, limits_of(settings)),
      election_(smp_, inventory_,
                [this] {
                    agenda_.soon(loop_.now(), "handover from another master").start_afresh = true;
                    agenda_changed_.notify_all();
                }),
      memory_(surroundings.store, surroundings.disk),
      snapshot_(snapshot_of(inventory_, nullptr, nullptr)) {
    configure(settings);
}

SubnetManager::~SubnetManager() {
    for (const wire::MadClass mad_class : smp_classes) dispatcher_.serve(mad_class, nullptr);
}

Result<> SubnetManager::start(PolicySource& policy, std::function<void()> on_pass) {
    WEFT_TRY(memory_.load());
    policy_ = &policy;
    on_pass_ = std::move(on_pass);
    for (const wire::MadClass mad_class : smp_classes) {
        dispatcher_.serve(mad_class, [this](const mad::Packet& request) { serve(request); });
    }
    agenda_.at_once(loop_.now(), "start");
    running_.spawn(run());
    return {};
}

void SubnetManager::configure(const config::SmSettings& settings) {
    settings_ = settings;
    smp_.set_limits(limits_of(settings));
    election_.set_priority(static_cast<std::uint8_t>(settings.priority));
    agenda_changed_.notify_all();
}

Task<> SubnetManager::run_pass(std::string cause, bool retry_what_failed) {
    agenda_.at_once(loop_.now(), cause).retry |= retry_what_failed;
    agenda_changed_.notify_all();
    for (const std::uint64_t wanted = passes_begun_ + 1; status_.passes < wanted;)
        co_await pass_ended_.wait();
}

Task<Result<Verification>> SubnetManager::verify() {
    agenda_.at_once(loop_.now(), "verification").verify = role() == Role::master;
    co_await run_pass("verification", false);
    if (role() != Role::master)
        co_return fail(ErrorCode::unavailable, "only a master can verify, and this manager is {}",
                       to_string(role()));
    Verification verification = last_verification_;
    for (Drift& drift : verification.drift) {
        const std::optional<fabric::PortIndex> port = snapshot_->fabric->find_port(drift.id);
        drift.mended =
            port && (*snapshot_->keys)[*port] == drift.planned && !(drift.settings_differ && work_is_left_);
    }
    co_return verification;
}

bool SubnetManager::has_confirmed_keys(Guid end_port) const {
    if (role() != Role::master || std::ranges::binary_search(unconfirmed_ports_, end_port)) return false;
    // A port that is not to be seen may be running behind a switch that has gone silent.
    const auto is_silent = [](const auto& entry) {
        return std::ranges::any_of(entry.second.ports, [](const PortRecord& port) {
            return port.far.dead_end == DeadEnd::silent && port.is_active();
        });
    };
    return snapshot_->fabric->find_end_port(end_port) ||
           std::ranges::none_of(inventory_.devices(), is_silent);
}

Status SubnetManager::status() const {
    Status status = status_;
    status.smps = smp_.statistics();
    if (const std::optional<Problem> problem = memory_.problem()) status.problems.push_back(*problem);
    return status;
}

void SubnetManager::serve(const mad::Packet& request) {
    const wire::Header header = request.mad.header();
    const fabric::Fabric& fabric = *snapshot_->fabric;
    mad::Packet reply{request.peer, response_to(request.mad, wire::Status::unsupported_attribute)};
    if (header.method == wire::Method::trap) {
        reply.mad = response_to(request.mad);
        // The local port's own traps come with no source LID.
        if (reply.peer.lid == Lid{} && fabric.manager_port())
            reply.peer.lid = fabric[*fabric.manager_port()].lid;
        if (header.attribute == wire::AttributeId::notice) {
            traps_.read(request.mad.payload<wire::Notice>(), fabric, loop_.now());
            agenda_changed_.notify_all();
        }
    } else if (header.method != wire::Method::get && header.method != wire::Method::set) {
        return;
    } else if (header.attribute == wire::AttributeId::sm_info) {
        reply.mad = election_.answer(request.mad);
    }
    dispatcher_.respond(reply);
}

Task<> SubnetManager::run() {
    TimePoint last_poll = loop_.now();
    TimePoint last_leader_check = loop_.now();
    while (true) {
        const TimePoint next_poll = last_poll + settings_.poll_interval;
        const TimePoint next_leader_check =
            election_.leader() ? last_leader_check + leader_check_interval : TimePoint::max();
        // Whatever has been due the longest goes first, so that none of the three starves another.
        const TimePoint next = std::min(agenda_.next_pass(), std::min(next_poll, next_leader_check));
        if (next > loop_.now()) {
            co_await agenda_changed_.wait_until(next);
        } else if (next == agenda_.next_pass()) {
            Hints hints = agenda_.take(loop_.now());
            co_await pass(std::move(hints));
        } else if (next == next_leader_check) {
            co_await election_.check_leader();
            last_leader_check = loop_.now();
            if (election_.state() == SmState::discovering) {
                agenda_.at_once(loop_.now(), "the master is gone").start_afresh = true;
            }
        } else {
            co_await poll();
            last_poll = loop_.now();
        }
    }
}

Task<> SubnetManager::poll() {
    if (election_.state() == SmState::not_active) co_return;
    memory_.save_what_is_left();
    const PollResult result = co_await watch_.poll();
    if (charge_ == Charge::none) {
        watch_.doubt_next_share();
        agenda_.at_once(loop_.now(), "routine look");
    } else if (result == PollResult::changed) {
        agenda_.at_once(loop_.now(), "change found by polling");
    } else if (loop_.now() >= in_charge_since_ + rest_before_verifying) {
        auto share =
            verification_round_.next_share(*plan_, settings_.poll_interval, settings_.verify_interval);
        const Verification found = co_await look_for_drift(std::move(share));
        if (!found.drift.empty() || !found.unread.empty()) agenda_.soon(loop_.now(), "drift");
    }
}

Task<Verification> SubnetManager::look_for_drift(std::vector<fabric::PortIndex> ports) {
    Writing writing{access_, *plan_, settings_.subnet_prefix};
    Verification found = co_await read_back(writing, std::move(ports));
    record_drift(events_, *plan_->fabric, found);
    co_return found;
}

Task<> SubnetManager::pass(Hints hints) {
    ++passes_begun_;
    const TimePoint began = loop_.now();
    const mad::ClientStatistics sent_before = smp_.statistics();

    co_await put_in_doubt(hints);
    inventory_.begin_pass();
    work_is_left_ = false;
    plan_problems_.clear();
    const Result<> outcome = co_await observe_and_write();

    status_.last_pass = {.cause = std::move(hints.cause),
                         .ended = loop_.wall_now(),
                         .took = loop_.now() - began,
                         .gets = smp_.statistics().gets - sent_before.gets,
                         .sets = smp_.statistics().sets - sent_before.sets};
    publish(outcome);
}

Task<> SubnetManager::put_in_doubt(const Hints& hints) {
    if (hints.start_afresh || inventory_.was_taken_over() || election_.state() == SmState::not_active) {
        inventory_.clear();
        charge_ = Charge::none;
        co_return;
    }
    if (hints.verify && charge_ != Charge::none)
        last_verification_ = co_await look_for_drift(ports_with_keys(*plan_));
    if (hints.poll_first) co_await watch_.poll();
    if (hints.retry) watch_.doubt_what_failed();
    for (const PortId id : hints.links_changed) watch_.doubt_links_of(id);
    for (const PortId id : hints.ports_changed) watch_.doubt_description_of(id);
}

Task<Result<>> SubnetManager::observe() {
    return discovery_.observe({.as_master = charge_ != Charge::none,
                               .reads_keys = only_observes_ || election_.state() == SmState::master});
}

Task<Result<>> SubnetManager::observe_and_write() {
    Result<> observed = co_await observe();
    if (observed && inventory_.was_taken_over()) {
        inventory_.clear();
        charge_ = Charge::none;
        observed = co_await observe();
    }
    if (!observed || !is_on_a_fabric(inventory_)) {
        election_.start_over();
        charge_ = Charge::none;
        co_return observed;
    }
    co_await election_.survey();
    if (only_observes_) co_return observed;

    co_await election_.decide();
    if (election_.state() != SmState::master) {
        charge_ = Charge::none;
    } else if (charge_ == Charge::none) {
        observed = co_await take_charge();
    }
    if (observed && charge_ != Charge::none) co_await plan_and_write();
    co_return observed;
}

// Nothing is written before there is a policy, and without one the fabric is left to any other manager.
Task<Result<>> SubnetManager::take_charge() {
    Result<> observed = co_await observe();
    if (!observed) co_return observed;
    plan_.reset();
    const SnapshotPtr seen = snapshot_of(inventory_, nullptr, snapshot_.get());
    const std::shared_ptr<const partition::Intent> intent = co_await policy_->intent_for(seen);
    if (!intent) {
        election_.abstain();
        co_return observed;
    }
    charge_ = Charge::bringing_up;
    in_charge_since_ = loop_.now();
    co_await watch_.acknowledge_changes();
    observed = co_await observe();
    if (!observed) charge_ = Charge::none;
    co_return observed;
}

Task<> SubnetManager::plan_and_write() {
    const SnapshotPtr seen = snapshot_of(inventory_, nullptr, snapshot_.get());
    const std::shared_ptr<const partition::Intent> intent = co_await policy_->intent_for(seen);
    auto job = [seen, intent, memory = memory_.memory(), previous = plan_] {
        return std::make_shared<const Plan>(make_plan(*seen, *intent, *memory, previous.get()));
    };
    plan_ = co_await compute_on(*planner_, std::move(job));
    memory_.remember(*plan_);

    Writing writing{access_, *plan_, settings_.subnet_prefix};
    co_await write_plan(writing);
    const PollResult meanwhile = co_await watch_.prove_new_links();
    if (meanwhile != PollResult::quiet) agenda_.soon(loop_.now(), "change during the last pass");

    plan_problems_ = plan_->problems;
    std::ranges::move(lane_problems(writing), std::back_inserter(plan_problems_));
    report(plan_problems_, {"write_failed", "devices did not take their configuration"}, writing.failures);
    unconfirmed_ports_ = ports_without_planned_keys(writing);
    unconfirmed_lanes_ = ports_without_planned_lanes(writing);
    work_is_left_ = writing.restarted_links || !writing.failures.empty() || !unconfirmed_ports_.empty() ||
                    !unconfirmed_lanes_.empty();
    if (!writing.restarted_links) charge_ = Charge::running;
    has_tenants_ = std::ranges::any_of(intent->policy.partitions, [](const config::Partition& partition) {
        return partition.pkey != default_partition;
    });
}

Role SubnetManager::role() const {
    if (!inventory_.local_port()) return Role::discovering;
    if (only_observes_) return Role::observing;
    if (election_.state() == SmState::standby) return Role::standby;
    return charge_ == Charge::running ? Role::master : Role::discovering;
}

void SubnetManager::publish(const Result<>& outcome) {
    const bool was_written = outcome && charge_ != Charge::none;
    const SnapshotPtr before = snapshot_;
    snapshot_ = snapshot_of(inventory_, was_written ? plan_.get() : nullptr, before.get());
    if (only_observes_) snapshot_ = with_observed_partitions(*snapshot_);
    const fabric::Fabric& fabric = *snapshot_->fabric;

    std::vector<Problem> problems = discovery_problems(inventory_, fabric);
    if (!outcome)
        problems.push_back({"local_port_silent", "cannot use the local port: " + outcome.error().message});
    if (role() == Role::master)
        std::ranges::move(configuration_problems(fabric, has_tenants_), std::back_inserter(problems));
    const bool fabric_is_in_error =
        std::ranges::count(problems, Problem::Severity::error, &Problem::severity) > 0;
    agenda_.after_pass(loop_.now(), work_is_left_ || fabric_is_in_error);
    std::ranges::move(plan_problems_, std::back_inserter(problems));

    if (before->fabric != snapshot_->fabric) record_link_changes(log_, events_, *before->fabric, fabric);
    log_pass(log_, *status_.last_pass, fabric);
    log_problem_changes(log_, status_.problems, problems);
    if (role() != status_.role) log_.info("now {}", to_string(role()));

    status_.role = role();
    status_.others = election_.others();
    status_.problems = std::move(problems);
    ++status_.passes;
    pass_ended_.notify_all();
    on_pass_();
}

}  // namespace weft::sm
