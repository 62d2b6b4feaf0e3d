#include "admin/takeover.hpp"

#include "admin/changes.hpp"
#include "admin/describe.hpp"
#include "base/waiting.hpp"

namespace weft::admin {
namespace {

Json describe_takeover(const sm::Takeover& takeover) {
    const fabric::Fabric& fabric = *takeover.survey.seen->fabric;
    const auto describe_lid_change = [&](const sm::LidChange& change) {
        return Json::object({
            {"port", describe_port(fabric, change.port)},
            {"lmc", fabric[change.port].lmc},
            {"new_lid", change.lid},
            {"new_lmc", change.lmc},
        });
    };
    return Json::object({
        {"master",
         takeover.master ? describe_manager(fabric, *takeover.master, takeover.survey.self) : Json()},
        {"state_at_start", to_string(takeover.would_stand_by ? sm::Role::standby : sm::Role::master)},
        {"lids_changed", takeover.lids.size()},
        {"lids", Json::array(takeover.lids, describe_lid_change)},
        {"routes_changed", describe_route_change(takeover.routes)},
        {"switch_ports_changed", takeover.switch_ports},
        {"links_activated", takeover.links_to_activate},
        {"disruptions", Json::array(takeover.disruptions, describe_problem)},
        {"problems", Json::array(takeover.problems, describe_problem)},
    });
}

}  // namespace

Task<Result<Response>> answer_takeover_plan(const Call& call, policy::ReadFiles files) {
    Result<std::shared_ptr<const TakeoverPlan>> plan = co_await call.control.plan_takeover(std::move(files));
    if (!plan) co_return fail(as_file_error(plan.error()));
    auto build = [done = *std::move(plan)] {
        Json body = describe_outcome(done->policy, /*dry_run=*/true);
        body.add("takeover", describe_takeover(done->fabric));
        return json_response(std::move(body));
    };
    co_return co_await compute_on(call.worker, std::move(build));
}

}  // namespace weft::admin
