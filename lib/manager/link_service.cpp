#include "manager/link_service.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "fabric/changes.hpp"
#include "links/route_change.hpp"
#include "routing/bandwidth.hpp"
#include "routing/job_layout.hpp"

namespace weft::manager {
namespace {

using links::HoldEdit;
using links::LinkOutcome;
using links::Rebalancing;
using sm::Plan;

links::RouteChange routes_with(const Plan& plan, const fabric::LinkHolds& holds) {
    const auto routed = without_cables(
        plan.fabric, links::plan_avoidance(*plan.fabric, holds, plan.inputs.orders.stuck_cables).avoided);
    if (have_same_wiring(*routed, *plan.routes.fabric)) return {};
    return links::route_change(plan.routes,
                               routing::route_with_jobs(routed, plan.inputs.orders.jobs, &plan.routes));
}

std::pair<routing::Routes, Rebalancing> route_afresh(const Plan& plan) {
    const routing::Routes& old = plan.routes;
    routing::Routes fresh = routing::route_with_jobs(old.fabric, plan.inputs.orders.jobs, nullptr);
    const Rebalancing report{.routes = links::route_change(old, fresh),
                             .bandwidth_before = routing::permutation_bandwidth(*old.fabric, *old.tables),
                             .bandwidth_after = routing::permutation_bandwidth(*fresh.fabric, *fresh.tables)};
    return {std::move(fresh), report};
}

Event event_of(const HoldEdit& edit, const fabric::Fabric& fabric) {
    const fabric::LinkHold& subject = edit.subject;
    const std::string_view done =
        subject.kind == fabric::HoldKind::enabling ? "enabled" : to_string(subject.kind);
    return {.kind = fmt::format("link_{}", done),
            .message = fmt::format("{} {} {}", subject.requested_by, done, subject.label()),
            .ports = links::event_ports(fabric, subject)};
}

bool is_being_enabled(const fabric::LinkHolds& holds, const fabric::LinkHold& subject) {
    return std::ranges::any_of(holds, [&](const fabric::LinkHold& hold) {
        return hold.kind == fabric::HoldKind::enabling && hold.names(subject.port.id);
    });
}

}  // namespace

fabric::LinkHolds LinkService::holds() const {
    fabric::LinkHolds all = core_.state().holds;
    const sm::MasterTerm* term = core_.subnet.term();
    if (term == nullptr) return all;
    std::ranges::move(core_.subnet.drains().holds(), std::back_inserter(all));
    return with_use_marked(std::move(all), *term->plan()->fabric, term->plan()->avoidance);
}

Task<LinkOutcome> LinkService::foresee(HoldEdit edit, bool enables) {
    // Nobody knows what a disabled port leads to by now.
    if (is_being_enabled(edit.holds, edit.subject)) co_return edit.outcome;
    std::ranges::move(core_.subnet.drains().foresee(*core_.subnet.snapshot()->fabric, edit.holds,
                                                    core_.subnet.flaps().holds(),
                                                    enables ? std::optional{edit.subject} : std::nullopt),
                      std::back_inserter(edit.holds));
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
    fabric::LinkHolds found_bad = core_.subnet.flaps().holds();
    std::ranges::copy(cables_.bad_cables(), std::back_inserter(found_bad));
    const Result<HoldEdit> edit =
        edit_holds(*fabric, core_.state().holds, found_bad, request, core_.loop.wall_now());
    if (!edit) co_return fail(edit.error());
    const bool enables = request.action == links::LinkAction::enable;
    state::Command command{.holds = edit->holds};
    Result<> done;
    std::optional<state::Audit> audit;
    if (edit->outcome.changed) audit = commits_.audit_of(request.requested_by, edit->outcome.summary);
    if (!request.dry_run) done = co_await commits_.append(std::move(command), std::move(audit), true);
    ticket->log_turn.reset();
    if (request.dry_run) co_return co_await foresee(*edit, enables);
    if (!done) co_return fail(done.error());

    LinkOutcome outcome = edit->outcome;
    if (enables) {
        core_.subnet.flaps().reset_penalty(edit->subject);
        std::ranges::move(cables_.clear_verdicts(edit->subject), std::back_inserter(outcome.notes));
    }
    if (outcome.changed) core_.events.record(event_of(*edit, *fabric));
    done = co_await commits_.await_routes(outcome.summary);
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
    auto job = [plan = core_.subnet.term()->plan()] { return route_afresh(*plan); };
    std::pair<routing::Routes, Rebalancing> fresh = co_await compute_on(*forecaster_, std::move(job));
    if (dry_run) co_return fresh.second;

    core_.events.record(
        {.kind = "routes_rebalanced",
         .message = fmt::format("{} rebalanced the routes, which changes {}", requested_by,
                                counted(fresh.second.routes.switches, "switch", "switches"))});
    // If the fabric has changed meanwhile, the sweep mends the fresh routes as it would any.
    core_.subnet.route_from(std::move(fresh.first));
    const Result<> confirmed = co_await commits_.await_routes("rebalance");
    core_.subnet.route_from(std::nullopt);
    if (!confirmed) co_return fail(confirmed.error());
    co_return fresh.second;
}

}  // namespace weft::manager
