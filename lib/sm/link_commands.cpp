// Drain, disable, enable and rebalance. Each only changes what the next pass plans from, and waits for
// passes.
#include <algorithm>

#include "base/text.hpp"
#include "routing/bandwidth.hpp"
#include "sm/hold_edits.hpp"
#include "sm/route_change.hpp"
#include "sm/subnet_manager.hpp"
#include "sm/write_holds.hpp"

namespace weft::sm {
namespace {

// One moves the traffic and switches a port, the next sees the link go or come, and two are to try again.
constexpr unsigned most_passes_for_a_command = 4;

Failure fail_as_no_master(Role role) {
    return fail(ErrorCode::unavailable, "only a master can change links and routes, and this manager is {}",
                to_string(role));
}

RouteChange foresee(const Plan& plan, const fabric::LinkHolds& holds) {
    const auto routed =
        without_cables(plan.fabric, plan_avoidance(*plan.fabric, holds, plan.stuck_cables).avoided);
    if (have_same_wiring(*routed, *plan.routes.fabric)) return {};
    return route_change(plan.routes, routing::route(routed, &plan.routes));
}

std::pair<routing::Routes, Rebalancing> route_afresh(const routing::Routes& old) {
    // A copy, since multicast trees are planned again when the routes have another fabric.
    routing::Routes fresh = routing::route(std::make_shared<const fabric::Fabric>(*old.fabric), nullptr);
    const Rebalancing report{.routes = route_change(old, fresh),
                             .bandwidth_before = routing::permutation_bandwidth(*old.fabric, *old.tables),
                             .bandwidth_after = routing::permutation_bandwidth(*fresh.fabric, *fresh.tables)};
    return {std::move(fresh), report};
}

Event event_of(const HoldEdit& edit, const fabric::Fabric& fabric) {
    const fabric::LinkHold& subject = edit.subject;
    const std::string_view done =
        subject.kind == fabric::HoldKind::enabling ? "enabled" : to_string(subject.kind);
    Event event{.kind = fmt::format("link_{}", done),
                .message = fmt::format("{} {} {}", subject.requested_by, done, subject.label())};
    const auto add = [&](const fabric::HeldPort& held) {
        const std::optional<fabric::PortIndex> port = fabric.find_port(held.id);
        event.ports.push_back({held.name, held.guid, port ? fabric.lid_of(*port) : Lid{}, held.id.number});
    };
    add(subject.port);
    if (!subject.is_whole_switch()) std::ranges::for_each(subject.far_ends, add);
    return event;
}

bool is_being_enabled(const fabric::LinkHolds& holds, const fabric::LinkHold& subject) {
    return std::ranges::any_of(holds, [&](const fabric::LinkHold& hold) {
        return hold.kind == fabric::HoldKind::enabling && hold.names(subject.port.id);
    });
}

}  // namespace

fabric::LinkHolds SubnetManager::link_holds() const {
    return role() == Role::master ? with_use_marked(links_.all(), *plan_->fabric, plan_->avoidance)
                                  : links_.all();
}

Task<> SubnetManager::carry_out_holds(Writing& writing, fabric::LinkHolds holds) {
    HoldProgress progress = co_await write_holds(writing, holds, registrations_.tables_for(plan_->routes));
    links_.retire(progress.finished);
    std::erase_if(holds, [&](const auto& hold) { return std::ranges::count(progress.finished, hold) > 0; });
    std::ranges::move(hold_problems(with_use_marked(std::move(holds), *plan_->fabric, plan_->avoidance)),
                      std::back_inserter(plan_problems_));
    switched_ports_ = progress.switched_ports;
    unconfirmed_routes_ = std::move(progress.awaiting);
    if (switched_ports_) agenda_.soon(loop_.now(), "ports were disabled or enabled");
}

Task<Result<>> SubnetManager::await_hardware(std::string cause) {
    for (unsigned pass = 0; pass < most_passes_for_a_command; ++pass) {
        co_await run_pass(cause, pass > 0 && !unconfirmed_routes_.empty());
        if (role() != Role::master) co_return fail_as_no_master(role());
        if (unconfirmed_routes_.empty() && !switched_ports_) co_return Result<>{};
    }
    co_return fail(ErrorCode::timeout, "the order to {} stands, and Weft keeps trying, but {}", cause,
                   unconfirmed_routes_.empty()
                       ? "ports do not stay as they were set"
                       : "these have not confirmed it: " + listed(unconfirmed_routes_));
}

Task<Result<LinkOutcome>> SubnetManager::change_link(LinkRequest request) {
    return see_through(loop_, commands_, change_link_in_turn(std::move(request)));
}

Task<Result<LinkOutcome>> SubnetManager::change_link_in_turn(LinkRequest request) {
    const Turns::Turn turn = co_await command_turns_.take();
    if (role() != Role::master) co_return fail_as_no_master(role());
    const std::shared_ptr<const Plan> before = plan_;
    const std::shared_ptr<const fabric::Fabric> fabric = snapshot_->fabric;
    Result<HoldEdit> edit =
        edit_holds(*fabric, links_.asked_for(), links_.flaps().holds(), request, loop_.wall_now());
    if (!edit) co_return fail(edit.error());
    LinkOutcome outcome = edit->outcome;
    const bool enables = request.action == LinkAction::enable;

    if (request.dry_run) {
        // Nobody knows what a disabled port leads to by now.
        if (is_being_enabled(edit->holds, edit->subject)) co_return outcome;
        FlapDamper flaps = links_.flaps();
        if (enables) flaps.forgive(edit->subject);
        std::ranges::move(flaps.holds(), std::back_inserter(edit->holds));
        auto job = [before, holds = edit->holds] { return foresee(*before, holds); };
        outcome.routes = co_await compute_on(*forecaster_, std::move(job));
        co_return outcome;
    }
    const Result<> saved = co_await links_.replace(edit->holds);
    if (!saved) co_return fail(saved.error());
    if (enables) links_.flaps().forgive(edit->subject);
    if (outcome.changed) events_.record(event_of(*edit, *fabric));

    const Result<> confirmed = co_await await_hardware(outcome.summary);
    if (!confirmed) co_return fail(confirmed.error());
    if (is_being_enabled(links_.asked_for(), edit->subject))
        outcome.notes.emplace_back("A port of it is out of reach, and will be enabled when it is back.");
    const auto is_still_used = [&](const fabric::LinkHold& hold) {
        return hold.in_use && hold.port == edit->subject.port;
    };
    if (!enables && std::ranges::any_of(link_holds(), is_still_used))
        co_return fail(
            ErrorCode::conflict,
            "the order to {} stands, but the last other way has just been lost, so it still carries traffic",
            outcome.summary);
    auto job = [before, after = plan_] { return route_change(before->routes, after->routes); };
    outcome.routes = co_await compute_on(*forecaster_, std::move(job));
    co_return outcome;
}

Task<Result<Rebalancing>> SubnetManager::rebalance(bool dry_run, std::string requested_by) {
    return see_through(loop_, commands_, rebalance_in_turn(dry_run, std::move(requested_by)));
}

Task<Result<Rebalancing>> SubnetManager::rebalance_in_turn(bool dry_run, std::string requested_by) {
    const Turns::Turn turn = co_await command_turns_.take();
    if (role() != Role::master) co_return fail_as_no_master(role());
    auto job = [plan = plan_] { return route_afresh(plan->routes); };
    std::pair<routing::Routes, Rebalancing> fresh = co_await compute_on(*forecaster_, std::move(job));
    if (dry_run) co_return fresh.second;

    events_.record({.kind = "routes_rebalanced",
                    .message = fmt::format("{} rebalanced the routes, which changes {}", requested_by,
                                           counted(fresh.second.routes.switches, "switch", "switches"))});
    // If the fabric has changed meanwhile, the pass mends the fresh routes as it would any.
    fresh_routes_ = std::move(fresh.first);
    const Result<> confirmed = co_await await_hardware("rebalance");
    fresh_routes_.reset();
    if (!confirmed) co_return fail(confirmed.error());
    co_return fresh.second;
}

}  // namespace weft::sm
