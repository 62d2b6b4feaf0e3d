#include "manager/link_service.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "fabric/changes.hpp"
#include "links/route_change.hpp"
#include "routing/bandwidth.hpp"

namespace weft::manager {
namespace {

using links::HoldEdit;
using links::LinkOutcome;
using links::Rebalancing;
using sm::Plan;

// One moves the traffic and switches a port, the next sees the link go or come, and two are to try again.
constexpr unsigned most_sweeps_for_a_command = 4;

links::RouteChange routes_with(const Plan& plan, const fabric::LinkHolds& holds) {
    const auto routed = without_cables(
        plan.fabric, links::plan_avoidance(*plan.fabric, holds, plan.inputs.orders.stuck_cables).avoided);
    if (have_same_wiring(*routed, *plan.routes.fabric)) return {};
    return links::route_change(plan.routes, routing::route(routed, &plan.routes));
}

std::pair<routing::Routes, Rebalancing> route_afresh(const routing::Routes& old) {
    routing::Routes fresh = routing::route(old.fabric, nullptr);
    const Rebalancing report{.routes = links::route_change(old, fresh),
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

fabric::LinkHolds LinkService::holds() const {
    fabric::LinkHolds all = core_.state().holds;
    std::ranges::move(core_.subnet.flaps().holds(), std::back_inserter(all));
    const sm::MasterTerm* term = core_.subnet.term();
    return term != nullptr ? with_use_marked(std::move(all), *term->plan()->fabric, term->plan()->avoidance)
                           : all;
}

Task<Result<>> LinkService::await_hardware(std::string cause) {
    sm::Unconfirmed left;
    for (unsigned sweeps = 0; sweeps < most_sweeps_for_a_command; ++sweeps) {
        co_await core_.subnet.run_sweep(cause, !left.routes.empty());
        if (core_.subnet.term() == nullptr) co_return commits_.fail_as_no_master();
        left = core_.subnet.term()->unconfirmed();
        if (left.routes.empty() && !left.has_switched_ports) co_return Result<>{};
    }
    co_return fail(ErrorCode::timeout, "the order to {} stands, and Weft keeps trying, but {}", cause,
                   left.routes.empty() ? "ports do not stay as they were set"
                                       : "these have not confirmed it: " + listed(left.routes));
}

Task<LinkOutcome> LinkService::foresee(HoldEdit edit, bool enables) {
    // Nobody knows what a disabled port leads to by now.
    if (is_being_enabled(edit.holds, edit.subject)) co_return edit.outcome;
    links::FlapDamper flaps = core_.subnet.flaps();
    if (enables) flaps.reset_penalty(edit.subject);
    std::ranges::move(flaps.holds(), std::back_inserter(edit.holds));
    auto job = [plan = core_.subnet.term()->plan(), holds = edit.holds] { return routes_with(*plan, holds); };
    edit.outcome.routes = co_await compute_on(*forecaster_, std::move(job));
    co_return edit.outcome;
}

Task<Result<LinkOutcome>> LinkService::change_in_turn(links::LinkRequest request) {
    const Turns::Turn turn = co_await turns_.take();
    Result<Commits::Ticket> ticket = co_await commits_.admit();
    if (!ticket || core_.subnet.term() == nullptr) co_return commits_.fail_as_no_master();
    const std::shared_ptr<const Plan> before = core_.subnet.term()->plan();
    const std::shared_ptr<const fabric::Fabric> fabric = core_.subnet.snapshot()->fabric;
    const Result<HoldEdit> edit = edit_holds(*fabric, core_.state().holds, core_.subnet.flaps().holds(),
                                             request, core_.loop.wall_now());
    if (!edit) co_return fail(edit.error());
    const bool enables = request.action == links::LinkAction::enable;
    state::Command command{.holds = edit->holds};
    Result<> done;
    if (!request.dry_run) done = co_await commits_.append(std::move(command), std::nullopt, true);
    ticket->log_turn.reset();
    if (request.dry_run) co_return co_await foresee(*edit, enables);
    if (!done) co_return fail(done.error());

    LinkOutcome outcome = edit->outcome;
    if (enables) core_.subnet.flaps().reset_penalty(edit->subject);
    if (outcome.changed) core_.events.record(event_of(*edit, *fabric));
    done = co_await await_hardware(outcome.summary);
    if (!done) co_return fail(done.error());
    if (is_being_enabled(core_.state().holds, edit->subject))
        outcome.notes.emplace_back("A port of it is out of reach, and will be enabled when it is back.");
    const auto is_still_used = [&](const fabric::LinkHold& hold) {
        return hold.in_use && hold.port == edit->subject.port;
    };
    if (!enables && std::ranges::any_of(holds(), is_still_used)) {
        co_return fail(
            ErrorCode::conflict,
            "the order to {} stands, but the last other way has just been lost, so it still carries traffic",
            outcome.summary);
    }
    auto job = [before, after = core_.subnet.term()->plan()] {
        return links::route_change(before->routes, after->routes);
    };
    outcome.routes = co_await compute_on(*forecaster_, std::move(job));

    const Result<std::vector<LaggingStandby>> lagging = co_await commits_.acknowledge(*ticket);
    if (!lagging) co_return fail(lagging.error());
    for (const LaggingStandby& standby_behind : *lagging) {
        outcome.unreplicated.push_back(standby_behind.name);
        outcome.notes.push_back(standby_behind.note);
    }
    co_return outcome;
}

Task<Result<Rebalancing>> LinkService::rebalance_in_turn(bool dry_run, std::string requested_by) {
    const Turns::Turn turn = co_await turns_.take();
    if (core_.subnet.term() == nullptr) co_return commits_.fail_as_no_master();
    auto job = [plan = core_.subnet.term()->plan()] { return route_afresh(plan->routes); };
    std::pair<routing::Routes, Rebalancing> fresh = co_await compute_on(*forecaster_, std::move(job));
    if (dry_run) co_return fresh.second;

    core_.events.record(
        {.kind = "routes_rebalanced",
         .message = fmt::format("{} rebalanced the routes, which changes {}", requested_by,
                                counted(fresh.second.routes.switches, "switch", "switches"))});
    // If the fabric has changed meanwhile, the sweep mends the fresh routes as it would any.
    core_.subnet.route_from(std::move(fresh.first));
    const Result<> confirmed = co_await await_hardware("rebalance");
    core_.subnet.route_from(std::nullopt);
    if (!confirmed) co_return fail(confirmed.error());
    co_return fresh.second;
}

}  // namespace weft::manager
