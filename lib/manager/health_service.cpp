#include "manager/health_service.hpp"

#include <algorithm>
#include <utility>

#include "base/run_to_end.hpp"
#include "base/turns.hpp"

namespace weft::manager {

HealthService::HealthService(const Core& core, mad::Dispatcher& dispatcher)
    : core_(core),
      cables_(core.loop, dispatcher, core.events, core.replica.assignments, [this] { pass_on_bad_cables(); }),
      cabling_(core.loop, core.events, core.replica.assignments, [this] { pass_on_findings(); }) {}

void HealthService::configure(const config::LinkSettings& settings, health::Plan plan) {
    cables_.configure(settings);
    cabling_.set_plan(std::move(plan));
    core_.subnet.drains().configure(settings);
    if (std::exchange(settings_, settings).value_or(settings) != settings)
        core_.subnet.request_sweep("new settings");
}

void HealthService::follow(const fabric::HostNames& hosts) {
    const sm::SnapshotPtr snapshot = check_role() ? core_.subnet.snapshot() : nullptr;
    cables_.follow(snapshot ? snapshot->fabric : nullptr);
    cabling_.follow({snapshot, core_.state().holds, hosts});
}

void HealthService::pass_on_findings() {
    links::DrainGuard& guard = core_.subnet.drains();
    if (guard.expect(cabling_.capacity()) && core_.subnet.term() != nullptr)
        core_.subnet.request_sweep("the expected fabric has changed");
    cables_.review_cabling(*cabling_.expected(), cabling_.faults());
}

void HealthService::pass_on_bad_cables() {
    core_.subnet.drains().set_bad_cables(cables_.bad_cables());
    if (core_.subnet.term() != nullptr) core_.subnet.request_sweep("a cable has gone bad, or has recovered");
}

std::vector<Problem> HealthService::problems(const fabric::LinkHolds& holds) const {
    std::vector<Problem> all = cabling_.problems();
    std::ranges::move(cables_.problems(holds), std::back_inserter(all));
    return all;
}

Result<> HealthService::check_role() const {
    const sm::Role role = core_.subnet.role();
    if (role == sm::Role::master || role == sm::Role::observing) return {};
    return fail(ErrorCode::unavailable,
                "only the master or an observer watches the cables; this manager is {}", to_string(role));
}

Result<admin::CablingCheck> HealthService::check_cabling() const {
    WEFT_TRY(check_role());
    if (!cabling_.is_watching() || !cabling_.has_checked())
        return fail(ErrorCode::unavailable, "the fabric has not been checked yet; weftctl status says why");
    return admin::CablingCheck{cabling_.expected(), cabling_.faults()};
}

Task<Result<health::CablingFaults>> HealthService::accept(health::AcceptRequest request) {
    if (const Result<> watches = check_role(); !watches) co_return fail(watches.error());
    Task<Result<health::CablingFaults>> change = cabling_.accept(std::move(request));
    co_return co_await run_to_end(core_.loop, accepting_, std::move(change));
}

Result<admin::CableReport> HealthService::cable_report() const {
    WEFT_TRY(check_role());
    admin::CableReport report{cables_.facts(), core_.subnet.drains().decisions()};
    report.facts.fabric = core_.subnet.snapshot()->fabric;
    return report;
}

}  // namespace weft::manager
