// Passing the fabric on to another manager.
#include "admin/changes.hpp"
#include "admin/describe.hpp"
#include "admin/routes/families.hpp"

namespace weft::admin {
namespace {

Task<Result<Response>> answer_handover(const Call& call) {
    const sm::HandoverRequest request{.to = call.arguments.text("to"),
                                      .force = call.arguments.flag("force"),
                                      .dry_run = call.arguments.flag("dry_run"),
                                      .requested_by = call.caller.name};
    // A standby may no longer have every port in its own picture.
    const std::shared_ptr<const fabric::Fabric> fabric = call.control.snapshot()->fabric;
    const Result<sm::ManagerRecord> successor = co_await call.control.hand_over(request);
    if (!successor) co_return fail(successor.error());
    Json body = Json::object();
    body.add("dry_run", request.dry_run);
    body.add("successor", describe_manager(*fabric, *successor, call.control.status().subnet.self));
    co_return json_response(std::move(body));
}

}  // namespace

Routes handover_routes() {
    return {{.method = "POST",
             .pattern = "/v1/handover",
             .access = Access::change,
             .summary = "Make a standby the master, and stand by for it",
             .parameters = {{.name = "to", .summary = "the standby's port; by default the best placed"},
                            {.name = "force",
                             .summary = "also to a Weft that has another policy",
                             .type = Parameter::Type::flag},
                            dry_run_parameter()},
             .handler = [](const Call& call) -> Result<Reply> { return answer_handover(call); }}};
}

}  // namespace weft::admin
