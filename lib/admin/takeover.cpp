#include "admin/takeover.hpp"

#include "admin/describe.hpp"

namespace weft::admin {
namespace {

api::Takeover describe_takeover(const TakeoverPlan& plan) {
    const sm::Takeover& takeover = plan.fabric;
    const fabric::Fabric& fabric = *takeover.survey.seen->fabric;
    const auto describe_lid_change = [&](const sm::LidChange& change) {
        return api::LidChange{describe_port(fabric, change.port), fabric[change.port].lmc, change.lid,
                              change.lmc};
    };
    const auto describe_master = [&](const election::SmRecord& master) {
        return describe_manager(fabric, master, takeover.survey.self);
    };
    return {.master = if_any(takeover.master, describe_master),
            .state_at_start = to_string(takeover.would_stand_by ? sm::Role::standby : sm::Role::master),
            .lids_changed = takeover.lids.size(),
            .lids = list_of(takeover.lids, describe_lid_change),
            .routes_changed = describe_route_change(takeover.routes),
            .switch_ports_changed = takeover.switch_ports,
            .links_activated = takeover.links_to_activate,
            .lane_tables_changed = plan.lane_ports_changed,
            .groups_changed = plan.groups_changed,
            .paths_compared = plan.paths_compared,
            .paths_changed = plan.paths_changed,
            .disruptions = list_of(takeover.disruptions, describe_problem),
            .not_compared = list_of(takeover.not_compared, describe_problem),
            .problems = list_of(takeover.problems, describe_problem)};
}

}  // namespace

ChangeReply answer_takeover_plan(Control& control, policy::ReadFiles files) {
    Result<std::shared_ptr<const TakeoverPlan>> plan = co_await control.plan_takeover(std::move(files));
    if (!plan) co_return fail(as_file_error(plan.error()));
    co_return [done = *std::move(plan)] {
        api::ChangeReport report = describe_outcome(done->policy, /*dry_run=*/true);
        report.takeover = describe_takeover(*done);
        return report;
    };
}

}  // namespace weft::admin
