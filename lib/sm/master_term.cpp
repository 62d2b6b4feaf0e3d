#include "sm/master_term.hpp"

#include <algorithm>

#include "fabric/changes.hpp"
#include "links/hold_edits.hpp"
#include "sm/program/activate.hpp"
#include "sm/program/lanes.hpp"
#include "sm/program/lft.hpp"
#include "sm/program/pkey_table.hpp"
#include "sm/program/port_disable.hpp"
#include "sm/program/stages.hpp"
#include "sm/reporting.hpp"
#include "sm/snapshot_builder.hpp"

namespace weft::sm {
namespace {

// Everything has just been read or written.
constexpr Duration rest_before_verifying = 30s;
constexpr unsigned most_readings = 3;
// A host starts with its default NodeDescription, and sets its own a little later.
constexpr std::array<Duration, 2> times_to_read_a_name_again{0s, 30s};

// Hosts keep the paths to it that they have looked up, until they are told to register again.
bool renumbers_a_running_host(const fabric::Fabric& seen, const Plan& plan) {
    return std::ranges::any_of(plan.new_leases, [&](const fabric::LidLease& lease) {
        const std::optional<fabric::PortIndex> port = seen.find_end_port(lease.port);
        return port && !seen.node_of(*port).is_switch() && seen[*port].is_active() &&
               seen[*port].lid != Lid{} && seen[*port].lid != (*plan.fabric)[*port].lid;
    });
}

std::vector<Guid> running_switches(const Inventory& inventory) {
    std::vector<Guid> switches;
    for (const Device* relay : inventory.reachable_relays()) {
        if (relay->has_routes()) switches.push_back(relay->guid());
    }
    return switches;
}

}  // namespace

Task<Result<bool>> MasterTerm::begin() {
    // A rival may have led and died while this manager was still looking. The local port then names it.
    Result<> read = co_await access_.read_port(*inventory_.local_port());
    if (read) read = co_await Discovery{access_}.observe({.reads_keys = true});
    if (!read) co_return fail(read.error());
    const bool has_policy = co_await context_.policy->begin_term(look());
    if (!has_policy) co_return false;

    co_await m_keys_.unlock(context_.policy->m_key_policy());
    context_.listeners.on_takeover();
    co_await light_sweep_.acknowledge_changes();
    read = co_await discover();
    if (!read) co_return fail(read.error());
    co_await context_.registrations.take_over(access_);
    co_return true;
}

Task<Result<>> MasterTerm::discover() {
    for (unsigned readings = 1;; ++readings) {
        permit_.begin_sweep();
        const Result<> read = co_await Discovery{access_}.observe({.as_master = true, .reads_keys = true});
        if (!read) co_return read;
        co_await m_keys_.unlock(context_.policy->m_key_policy());
        m_keys_.record_exposure();

        // A running switch that is new here, and was read across a reboot, would pass for another manager's
        // work.
        std::vector<Guid> running = running_switches(inventory_);
        bool is_steady = readings == most_readings || std::ranges::includes(running_switches_, running);
        if (!is_steady) is_steady = co_await light_sweep_.poll_running_switches() != PollResult::changed;
        if (!is_steady) continue;
        running_switches_ = std::move(running);
        co_return read;
    }
}

std::vector<ForeignSmLid> MasterTerm::take_foreign_sm_lids() {
    const std::set<Guid> before = std::exchange(with_foreign_sm_lid_, {});
    const Lid own_lid = inventory_.own_lid();
    std::vector<ForeignSmLid> foreign_sm_lids;
    for (const Device* relay : inventory_.reachable_relays()) {
        const PortRecord& port =
            relay->is_switch() ? relay->ports.front() : inventory_[*inventory_.local_port()];
        if (!port.info || !is_unicast(port.info->sm_lid) || port.info->sm_lid == own_lid) continue;
        with_foreign_sm_lid_.insert(relay->guid());
        if (!before.contains(relay->guid()))
            foreign_sm_lids.push_back(
                {relay->guid(), port.info->sm_lid, m_keys_.is_ours(port, relay->is_switch())});
    }
    return foreign_sm_lids;
}

SnapshotPtr MasterTerm::look() {
    unsettled_.insert(inventory_.edits().begin(), inventory_.edits().end());
    SnapshotPtr seen = context_.snapshots.catch_up(inventory_);
    if (context_.oracle != nullptr) context_.oracle->check_unread_keys(inventory_, *seen);
    return seen;
}

fabric::PortList MasterTerm::unsettled_ports(const fabric::Fabric& fabric) const {
    if (!plan_) return all_ports(fabric);
    fabric::PortList ports;
    for (const Guid guid : unsettled_) {
        const std::optional<fabric::NodeIndex> node = fabric.find_node(guid);
        for (const fabric::PortIndex port : node ? fabric.ports_of(*node) : IdRange<fabric::PortIndex>{0, 0})
            ports.push_back(port);
    }
    return with_peers(fabric, std::move(ports));
}

Task<std::shared_ptr<const Plan>> MasterTerm::plan_from(PlanInputs inputs) {
    inputs.assignments = context_.assignments.all();
    auto job = [inputs, previous = plan_] {
        return std::make_shared<const Plan>(make_plan(inputs, previous.get()));
    };
    const std::shared_ptr<const Plan> plan = co_await compute_on(*context_.planner, std::move(job));
    if (context_.oracle != nullptr) context_.oracle->check_plan(inputs, plan_.get(), *plan);
    co_return plan;
}

Writing MasterTerm::begin_writing(std::shared_ptr<const Plan> plan) {
    const bool keeps_prefix =
        std::exchange(subnet_prefix_, context_.settings.subnet_prefix) == context_.settings.subnet_prefix;
    const std::optional<fabric::PortList> replanned =
        plan_ && keeps_prefix ? ports_that_differ(*plan_, *plan) : std::nullopt;
    plan_ = std::move(plan);

    Writing writing{access_, *plan_, subnet_prefix_};
    writing.add_dirty_ports(replanned ? *replanned : all_ports(*plan_->fabric), {});
    writing.add_dirty_ports(unsettled_ports(*plan_->fabric), {});
    if (replanned) {
        lane_report_.review(writing, *replanned);
    } else {
        lane_report_ = {};
    }
    if (context_.oracle != nullptr) context_.oracle->check_dirty_ports(writing);
    return writing;
}

void MasterTerm::end_writing(Writing& writing) {
    unsettled_.clear();
    for (const fabric::PortIndex port : writing.dirty_ports()) {
        if (!is_as_planned(writing, port)) unsettled_.insert(writing.fabric().node_of(port).guid);
    }
    lane_report_.review(writing, writing.dirty_ports());
    if (context_.oracle != nullptr) {
        context_.oracle->check_dirty_ports(writing);
        context_.oracle->check_lane_problems(writing, lane_report_.problems(writing.fabric()));
    }
    context_.snapshots.catch_up(inventory_);
}

Task<> MasterTerm::program() {
    PolicySource& policy = *context_.policy;
    std::vector<ForeignSmLid> foreign_sm_lids = take_foreign_sm_lids();
    // The other side of a split has come back, and its master may have written to this side too.
    if (plan_ && !foreign_sm_lids.empty()) inventory_.distrust();
    if (permit_.is_revoked()) co_return;

    SnapshotPtr seen = look();
    if (!plan_) seen = co_await with_lfts_read(access_, *seen);
    const std::shared_ptr<const partition::Intent> intent =
        co_await policy.intent_for(seen, std::move(foreign_sm_lids));
    m_keys_.plan_keys(policy.m_key_policy());
    if (const std::vector<Guid> ports =
            context_.served_ports.find_new_ports(inventory_, *seen->fabric, unsettled_ports(*seen->fabric));
        !ports.empty())
        context_.listeners.on_new_ports(ports);
    context_.flaps.observe(seen->fabric);
    // A disabled switch is held at every cable that it is seen to have, so that all can be enabled again.
    co_await policy.update_link_holds(policy.link_holds(),
                                      links::with_new_far_ends(policy.link_holds(), *seen->fabric));
    fabric::LinkHolds holds = policy.link_holds();
    const std::vector<PortId> stuck_cables = plan_ ? stuck_cables_ : stuck_cables_in(*seen->fabric);
    context_.drains.set_stuck_cables(stuck_cables);
    context_.drains.review(*seen->fabric, holds, context_.flaps.holds());
    std::ranges::move(context_.drains.holds(), std::back_inserter(holds));
    PlanInputs inputs{.seen = seen, .intent = intent};
    inputs.orders = {.lmc = static_cast<std::uint8_t>(context_.settings.lmc),
                     .holds = holds,
                     .stuck_cables = stuck_cables,
                     .switches_without_lft = switches_without_lft(inventory_),
                     .jobs = context_.jobs(*seen->fabric, !plan_),
                     .routes = std::exchange(context_.fresh_routes, {})};
    Writing writing = begin_writing(co_await plan_from(std::move(inputs)));
    context_.assignments.remember({plan_->new_leases, plan_->keys.changed_index_history}, plan_->key_records);
    co_await policy.prepare_to_write(!plan_->key_records.empty());

    if (renumbers_a_running_host(*seen->fabric, *plan_)) {
        for (const fabric::PortIndex port : plan_->fabric->end_ports())
            writing.edit(port).must_reregister = true;
    }
    seen.reset();
    // A rival that became master at the same moment may have been quicker with its plan.
    if (!has_brought_fabric_up_) context_.own_port.expire();
    const TimePoint writing_began = context_.loop.now();
    co_await write_plan(writing, context_.registrations, *context_.planner);
    context_.listeners.on_reregistration(writing.reregistered, writing_began);
    co_await conclude(writing, std::move(holds));
}

Task<> MasterTerm::conclude(Writing& writing, fabric::LinkHolds holds) {
    for (const PortId host : writing.activated_hosts) {
        for (const Duration wait : times_to_read_a_name_again)
            names_to_read_.emplace(context_.loop.now() + wait, host);
    }
    settle_key_records(writing);
    running_switches_ = running_switches(inventory_);
    context_.served_ports.note_served(
        inventory_, *plan_->fabric,
        has_brought_fabric_up_ ? writing.dirty_ports() : all_ports(*plan_->fabric), !has_brought_fabric_up_);
    const PollResult meanwhile = co_await light_sweep_.prove_new_links();
    if (meanwhile != PollResult::quiet || writing.met_change)
        context_.scheduler.soon(context_.loop.now(), "change during the last sweep");
    stuck_cables_ = stuck_cables_after(writing);
    if (stuck_cables_ != plan_->inputs.orders.stuck_cables)
        context_.scheduler.soon(context_.loop.now(), "a cable is slow to become Active");
    if (switches_without_lft(inventory_) != plan_->inputs.orders.switches_without_lft)
        context_.scheduler.soon(context_.loop.now(), "a switch refuses its routes, or takes them again");

    problems_ = plan_->problems;

    unconfirmed_ = {ports_without_planned_keys(writing), ports_without_planned_lanes(writing)};
    co_await carry_out_holds(writing, std::move(holds));
    end_writing(writing);
    std::ranges::move(lane_report_.problems(writing.fabric()), std::back_inserter(problems_));
    report(problems_, {"write_failed", "devices did not take their configuration"}, writing.failures);
    unconfirmed_.is_any =
        writing.restarted_links || !writing.failures.empty() || !unconfirmed_.keys.empty() ||
        !unconfirmed_.lanes.empty() ||
        !inventory_.where([](const Device& device) { return device.has_idle_port0(); }).empty();
    has_brought_fabric_up_ = has_brought_fabric_up_ || !writing.restarted_links;
}

void MasterTerm::settle_key_records(const Writing& writing) {
    partition::KeyRecords settled;
    for (const auto& [id, record] : plan_->key_records) {
        const fabric::PortIndex port = *writing.fabric().find_port(id);
        if (record.is_settled() || !has_planned_keys(writing, port) ||
            !has_planned_keys(writing, writing.fabric()[port].peer.value_or(port)))
            continue;
        settled[id] = {record.host, record.planned, record.planned};
    }
    context_.assignments.remember({}, settled);
}

Task<> MasterTerm::carry_out_holds(Writing& writing, fabric::LinkHolds holds) {
    HoldProgress progress =
        co_await write_physical_states(writing, holds, context_.registrations.tables_for(plan_->routes));
    const auto is_finished = [&](const auto& hold) {
        return std::ranges::count(progress.finished, hold) > 0;
    };
    fabric::LinkHolds left = context_.policy->link_holds();
    std::erase_if(left, is_finished);
    co_await context_.policy->update_link_holds(context_.policy->link_holds(), std::move(left));
    std::erase_if(holds, is_finished);
    std::ranges::move(
        hold_problems(links::with_use_marked(std::move(holds), *plan_->fabric, plan_->avoidance)),
        std::back_inserter(problems_));
    if (const std::optional<Problem> stop = context_.drains.problem()) problems_.push_back(*stop);
    unconfirmed_.has_switched_ports = progress.switched_ports;
    unconfirmed_.routes = std::move(progress.awaiting);
    if (progress.switched_ports)
        context_.scheduler.soon(context_.loop.now(), "ports were disabled or enabled");
}

Task<> MasterTerm::program_registrations() {
    DeviceAccess hasty{context_.smp, inventory_, &permit_, mad::Patience::brief};
    Writing writing{hasty, *plan_, context_.settings.subnet_prefix, &context_.scheduler};
    co_await context_.registrations.write(writing);
    if (writing.met_silence || (!writing.failures.empty() && !unconfirmed_.is_any))
        context_.scheduler.soon(context_.loop.now(), "groups or aliases left unwritten");
}

Task<> MasterTerm::catch_up() {
    if (!plan_ || permit_.is_revoked() || context_.scheduler.has_sweep_due()) co_return;
    PlanInputs inputs = plan_->inputs;
    inputs.seen = look();
    if (!have_same_wiring(*inputs.seen->fabric, *plan_->fabric)) co_return;

    std::shared_ptr<const Plan> plan = plan_;
    if (inputs.seen->fabric != plan_->inputs.seen->fabric || inputs.seen->keys != plan_->inputs.seen->keys) {
        const std::shared_ptr<const Plan> next = co_await plan_from(std::move(inputs));
        if (asks_nothing_new(*plan_, *next)) plan = next;
    }
    Writing writing = begin_writing(std::move(plan));
    end_writing(writing);
}

Task<> MasterTerm::renew_leases() {
    const PollResult result = co_await m_keys_.renew_leases();
    if (result == PollResult::changed)
        context_.scheduler.soon(context_.loop.now(), "change found while renewing leases");
}

Task<> MasterTerm::read_names_again() {
    std::set<PortId> due;
    while (!names_to_read_.empty() && names_to_read_.begin()->first <= context_.loop.now())
        due.insert(names_to_read_.extract(names_to_read_.begin()).mapped());
    co_await look_for_new_names({due.begin(), due.end()});
}

Task<> MasterTerm::look_for_new_names(std::vector<PortId> ports) {
    const PollResult result = co_await light_sweep_.look_for_new_names(std::move(ports));
    if (result == PollResult::changed) context_.scheduler.soon(context_.loop.now(), "a node has a new name");
}

Task<> MasterTerm::verify_next_share() {
    if (context_.loop.now() < began_ + rest_before_verifying) co_return;
    const auto shares = static_cast<std::size_t>(
        std::max<Duration::rep>(context_.settings.verify_interval / context_.settings.poll_interval, 1));
    const std::vector<fabric::PortIndex> share = verification_round_.next_share(*plan_, shares);
    const Verification found = co_await look_for_drift(share);
    if (!found.drift.empty() || !found.unread.empty()) context_.scheduler.soon(context_.loop.now(), "drift");
    std::vector<PortId> ports(share.size());
    std::ranges::transform(share, ports.begin(),
                           [this](fabric::PortIndex port) { return plan_->fabric->id_of(port); });
    co_await look_for_new_names(std::move(ports));
    co_await context_.registrations.look_for_stale_mft_entries(access_, shares);
}

Task<Verification> MasterTerm::look_for_drift(std::vector<fabric::PortIndex> ports) {
    Writing writing{access_, *plan_, context_.settings.subnet_prefix};
    Verification found = co_await read_back(writing, std::move(ports));
    record_drift(context_.events, *plan_->fabric, found);
    co_return found;
}

std::vector<Problem> MasterTerm::problems_of(const std::shared_ptr<const fabric::Fabric>& fabric) {
    if (!has_brought_fabric_up_) return {};
    link_report_.follow(fabric);
    std::vector<Problem> all = link_report_.problems(*plan_);
    if (context_.oracle != nullptr) context_.oracle->check_link_problems(fabric, *plan_, all);
    std::ranges::move(m_keys_.problems(*fabric), std::back_inserter(all));
    return all;
}

}  // namespace weft::sm
