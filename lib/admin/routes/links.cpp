// Taking links and switches out of use and back, and routing afresh.
#include "admin/describe.hpp"
#include "admin/routes/families.hpp"
#include "api/health.hpp"

namespace weft::admin {
namespace {

api::HeldPort describe_held_port(const fabric::HeldPort& port) {
    return {port.name, port.id.node, port.id.number, port.guid};
}

api::LinkHold describe_link_hold(const fabric::LinkHold& hold) {
    api::LinkHold described{.name = hold.label(),
                            .hold = to_string(hold.kind),
                            .whole_switch = hold.is_whole_switch(),
                            .port = describe_held_port(hold.port),
                            .far_ends = list_of(hold.far_ends, describe_held_port),
                            .in_use = hold.in_use,
                            .since = hold.since,
                            .evidence = unless_empty(hold.evidence),
                            .until = hold.until};
    if (hold.until) {
        described.losses = hold.losses;
    } else {
        described.requested_by = hold.requested_by;
    }
    return described;
}

api::LinkHoldList list_link_holds(const Call& /*call*/, Control& control,
                                  const api::ListLinkHolds& /*request*/) {
    return {list_of(control.link_holds(), describe_link_hold)};
}

template <links::LinkAction Action>
Later<api::LinkChange> change_link(const Call& call, Control& control, const api::LinkOrder& request) {
    const links::LinkRequest order{.action = Action,
                                   .port = request.port,
                                   .dry_run = request.mode.dry_run,
                                   .requested_by = call.caller.name};
    const Result<links::LinkOutcome> outcome = co_await control.change_link(order);
    if (!outcome) co_return fail(outcome.error());
    co_return api::LinkChange{.summary = outcome->summary,
                              .dry_run = order.dry_run,
                              .changed = outcome->changed,
                              .routes_changed = if_any(outcome->routes, describe_route_change),
                              .unreplicated = outcome->unreplicated,
                              .notes = outcome->notes};
}

Later<api::Rebalancing> rebalance(const Call& call, Control& control, const api::Rebalance& request) {
    const bool dry_run = request.mode.dry_run;
    const Result<links::Rebalancing> report = co_await control.rebalance(dry_run, call.caller.name);
    if (!report) co_return fail(report.error());
    if (!dry_run) co_await control.audit(call.caller.name, "rebalance the routes");
    co_return api::Rebalancing{dry_run, describe_route_change(report->routes), 100 * report->bandwidth_before,
                               100 * report->bandwidth_after};
}

}  // namespace

Routes link_routes() {
    using enum links::LinkAction;
    return {route<api::ListLinkHolds>(list_link_holds), route<api::DrainLink>(change_link<drain>),
            route<api::DisableLink>(change_link<disable>), route<api::EnableLink>(change_link<enable>),
            route<api::Rebalance>(rebalance)};
}

}  // namespace weft::admin
