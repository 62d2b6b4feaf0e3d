// The fabric against the one that is expected.
#include "admin/health.hpp"
#include "admin/routes/families.hpp"
#include "api/health.hpp"
#include "base/text.hpp"

namespace weft::admin {
namespace {

api::CablingFault describe_fault(const health::CablingFault& fault) {
    return {fault.code(), fault.subject.name, unless_empty(fault.subject.peer), unless_empty(fault.detail)};
}

Result<OffLoop<api::CablingCheck>> check_cabling(const Call& /*call*/, Control& control,
                                                 const api::CheckCabling& /*request*/) {
    CablingCheck found = WEFT_TRY(WEFT_TRY(control.health())->check_cabling());
    return [check = std::move(found)] {
        return api::CablingCheck{check.faults.empty(), check.expected->switches().size(),
                                 check.expected->link_count(), list_of(check.faults, describe_fault)};
    };
}

Later<api::AcceptedCabling> accept_cabling(const Call& call, Control& control,
                                           const api::AcceptCabling& request) {
    const Result<Health*> health = control.health();
    if (!health) co_return fail(health.error());
    const health::AcceptRequest order{
        .names = request.names, .dry_run = request.mode.dry_run, .requested_by = call.caller.name};
    const Result<health::CablingFaults> accepted = co_await (*health)->accept(order);
    if (!accepted) co_return fail(accepted.error());
    if (!order.dry_run && !accepted->empty())
        co_await control.audit(call.caller.name,
                               fmt::format("accept {} of the fabric", counted(accepted->size(), "change")));
    co_return api::AcceptedCabling{order.dry_run, list_of(*accepted, describe_fault)};
}

}  // namespace

Routes cabling_routes() {
    return {route<api::CheckCabling>(check_cabling), route<api::AcceptCabling>(accept_cabling)};
}

}  // namespace weft::admin
