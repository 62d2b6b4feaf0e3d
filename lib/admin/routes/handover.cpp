// Enrolling another manager, and passing the fabric on to it.
#include <algorithm>

#include "admin/describe.hpp"
#include "admin/routes/families.hpp"
#include "api/manager.hpp"

namespace weft::admin {
namespace {

Later<api::Handover> answer_handover(const Call& call, Control& control, const api::HandOver& request) {
    const sm::HandoverRequest order{.to = request.to,
                                    .force = request.force,
                                    .dry_run = request.mode.dry_run,
                                    .requested_by = call.caller.name};
    // Afterwards this manager can add nothing to the trail.
    if (!order.dry_run) co_await control.audit(call.caller.name, "ask for a handover");
    // A standby may no longer have every port in its own picture.
    const std::shared_ptr<const fabric::Fabric> fabric = control.snapshot()->fabric;
    const Result<election::SmRecord> successor = co_await control.hand_over(order);
    if (!successor) co_return fail(successor.error());
    co_return api::Handover{order.dry_run,
                            describe_manager(*fabric, *successor, control.status().subnet.self)};
}

Later<api::Enrolment> answer_enrolment(const Call& call, Control& control, const api::Enrol& request) {
    if (!request.token) {
        if (call.caller.token) co_await control.audit(call.caller.name, "read the shared secret");
        co_return control.token().map(
            [](const std::string& token) { return api::Enrolment{.token = token}; });
    }
    const Result<> enrolled = co_await control.enrol(*request.token);
    if (!enrolled) co_return fail(enrolled.error());
    const sm::Status status = control.status().subnet;
    const auto peers = std::ranges::count(status.others, election::PeerKind::peer, &election::SmRecord::kind);
    co_return api::Enrolment{.peers = static_cast<Count>(peers)};
}

}  // namespace

Routes handover_routes() {
    return {route<api::HandOver>(answer_handover), route<api::Enrol>(answer_enrolment)};
}

}  // namespace weft::admin
