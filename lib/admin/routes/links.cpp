// Taking links and switches out of use and back, and routing afresh.
#include "admin/changes.hpp"
#include "admin/describe.hpp"
#include "admin/routes/families.hpp"

namespace weft::admin {
namespace {

Json describe_held_port(const fabric::HeldPort& port) {
    return Json::object(
        {{"name", port.name}, {"node_guid", port.id.node}, {"number", port.id.number}, {"guid", port.guid}});
}

Json describe_link_hold(const fabric::LinkHold& hold) {
    const bool was_asked_for = !hold.until;
    return Json::object({
        {"name", hold.label()},
        {"hold", to_string(hold.kind)},
        {"whole_switch", hold.is_whole_switch()},
        {"port", describe_held_port(hold.port)},
        {"far_ends", Json::array(hold.far_ends, describe_held_port)},
        {"in_use", hold.in_use},
        {"since", hold.since},
        {"requested_by", was_asked_for ? Json(hold.requested_by) : Json()},
        {"until", hold.until},
        {"losses", was_asked_for ? Json() : Json(hold.losses)},
    });
}

Result<Reply> list_link_holds(const Call& call) {
    return json_response(
        Json::object({{"holds", Json::array(call.control.link_holds(), describe_link_hold)}}));
}

Task<Result<Response>> answer_link_request(const Call& call, links::LinkAction action) {
    const links::LinkRequest request{.action = action,
                                     .port = call.arguments.text("port").value_or(""),
                                     .dry_run = call.arguments.flag("dry_run"),
                                     .requested_by = call.caller.name};
    const Result<links::LinkOutcome> outcome = co_await call.control.change_link(request);
    if (!outcome) co_return fail(outcome.error());
    Json body = Json::object();
    body.add("summary", outcome->summary);
    body.add("dry_run", request.dry_run);
    body.add("changed", outcome->changed);
    body.add("routes_changed", outcome->routes ? describe_route_change(*outcome->routes) : Json());
    body.add("unreplicated", Json::array(outcome->unreplicated));
    body.add("notes", Json::array(outcome->notes));
    co_return json_response(std::move(body));
}

template <links::LinkAction Action>
Route link_route(std::string_view pattern, std::string_view summary) {
    const Parameter port{
        .name = "port", .summary = "either end of a cable, or a whole switch", .required = true};
    return {.method = "POST",
            .pattern = pattern,
            .access = Access::change,
            .summary = summary,
            .parameters = {port, dry_run_parameter()},
            .handler = [](const Call& call) -> Result<Reply> { return answer_link_request(call, Action); }};
}

Json describe_rebalancing(const links::Rebalancing& report, bool dry_run) {
    return Json::object({
        {"dry_run", dry_run},
        {"routes_changed", describe_route_change(report.routes)},
        {"bandwidth_before_percent", 100 * report.bandwidth_before},
        {"bandwidth_after_percent", 100 * report.bandwidth_after},
    });
}

Task<Result<Response>> answer_rebalance(const Call& call) {
    const bool dry_run = call.arguments.flag("dry_run");
    const Result<links::Rebalancing> report = co_await call.control.rebalance(dry_run, call.caller.name);
    if (!report) co_return fail(report.error());
    co_return json_response(describe_rebalancing(*report, dry_run));
}

}  // namespace

Routes link_routes() {
    using enum links::LinkAction;
    return {
        {.method = "GET",
         .pattern = "/v1/links/holds",
         .access = Access::read,
         .summary = "List the links and switches that are drained, disabled or flapping",
         .handler = list_link_holds},
        link_route<drain>("/v1/links/drain", "Move all traffic off a cable or a switch"),
        link_route<disable>("/v1/links/disable",
                            "Move all traffic off a cable or a switch, and take it down"),
        link_route<enable>("/v1/links/enable", "Put a cable or a switch back in use"),
        {.method = "POST",
         .pattern = "/v1/routes/rebalance",
         .access = Access::change,
         .summary = "Plan all routes afresh, and wait until the switches have them",
         .parameters = {dry_run_parameter()},
         .handler = [](const Call& call) -> Result<Reply> { return answer_rebalance(call); }},
    };
}

}  // namespace weft::admin
