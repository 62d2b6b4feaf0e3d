// Enrolling another manager, and passing the fabric on to it.
#include <algorithm>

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
    const Result<election::SmRecord> successor = co_await call.control.hand_over(request);
    if (!successor) co_return fail(successor.error());
    Json body = Json::object();
    body.add("dry_run", request.dry_run);
    body.add("successor", describe_manager(*fabric, *successor, call.control.status().subnet.self));
    co_return json_response(std::move(body));
}

Task<Result<Response>> answer_enrolment(const Call& call) {
    const std::optional<std::string> given = call.arguments.text("token");
    if (!given) {
        const Result<std::string> token = call.control.token();
        if (!token) co_return fail(token.error());
        co_return json_response(Json::object({{"token", *token}}));
    }
    const Result<> enrolled = co_await call.control.enrol(*given);
    if (!enrolled) co_return fail(enrolled.error());
    const sm::Status status = call.control.status().subnet;
    const auto peers = std::ranges::count(status.others, election::PeerKind::peer, &election::SmRecord::kind);
    co_return json_response(Json::object({{"peers", peers}}));
}

}  // namespace

Routes handover_routes() {
    return {
        {.method = "POST",
         .pattern = "/v1/handover",
         .access = Access::change,
         .summary = "Make a standby the master, and stand by for it",
         .parameters = {{.name = "to", .summary = "the standby's port; by default the best placed"},
                        {.name = "force",
                         .summary = "also to a Weft that has another policy",
                         .type = Parameter::Type::flag},
                        dry_run_parameter()},
         .handler = [](const Call& call) -> Result<Reply> { return answer_handover(call); }},
        {.method = "POST",
         .pattern = "/v1/enrol",
         .summary = "Give the shared secret as a token, or take another manager's",
         .parameters = {{.name = "token", .summary = "from the master; without it, this manager's is given"}},
         .handler = [](const Call& call) -> Result<Reply> { return answer_enrolment(call); }}};
}

}  // namespace weft::admin
