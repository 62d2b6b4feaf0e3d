// The manager itself: how it is doing, and reading its files again.
#include <algorithm>

#include "admin/changes.hpp"
#include "admin/describe.hpp"
#include "admin/images.hpp"
#include "admin/routes/families.hpp"
#include "base/waiting.hpp"

namespace weft::admin {
namespace {

Json describe_problems(const std::vector<Problem>& problems, Problem::Severity severity) {
    Json list = Json::array();
    for (const Problem& problem : problems) {
        if (problem.severity == severity) list.push(describe_problem(problem));
    }
    return list;
}

Json describe_partition(const PartitionSummary& partition) {
    return Json::object({
        {"name", partition.name},
        {"pkey", partition.pkey},
        {"full_members", partition.full_members},
        {"limited_members", partition.limited_members},
    });
}

Json describe_sweep(const sm::SweepReport& pass) {
    return Json::object({
        {"cause", pass.cause},
        {"ended", pass.ended},
        {"took_seconds", to_seconds(pass.took)},
        {"gets", pass.gets},
        {"sets", pass.sets},
    });
}

Json describe_smps(const mad::ClientStatistics& smps) {
    return Json::object(
        {{"gets", smps.gets}, {"sets", smps.sets}, {"lost", smps.lost}, {"failed", smps.failed}});
}

Json describe_history(const history::History& history) {
    const auto& images = history.images();
    return Json::object({
        {"images", images.size()},
        {"oldest", images.empty() ? Json() : describe_image(*images.front())},
        {"live", images.empty() ? Json() : describe_image(*images.back())},
    });
}

Result<Reply> get_status(const Call& call) {
    const ManagerStatus status = call.control.status();
    const std::shared_ptr<const fabric::Snapshot> snapshot = call.control.snapshot();
    const fabric::Fabric& fabric = *snapshot->fabric;
    const auto describe_other = [&](const auto& other) {
        return describe_manager(fabric, other, status.subnet.self);
    };

    return json_response(Json::object({
        {"state", to_string(status.subnet.role)},
        {"healthy", status.is_healthy()},
        {"problems", describe_problems(status.problems, Problem::Severity::error)},
        {"warnings", describe_problems(status.problems, Problem::Severity::warning)},
        {"hosts", fabric.host_port_count()},
        {"switches", fabric.switches().size()},
        {"routers", std::ranges::count_if(fabric.nodes(),
                                          [](const fabric::Node& node) {
                                              return node.is_present && node.type == wire::NodeType::router;
                                          })},
        {"links", fabric.link_count()},
        {"partitions", Json::array(status.partitions, describe_partition)},
        {"port", fabric.manager_port() ? describe_port(fabric, *fabric.manager_port()) : Json()},
        {"priority", status.subnet.self.priority},
        {"other_managers", Json::array(status.subnet.others, describe_other)},
        {"passes", status.subnet.sweeps},
        {"last_pass", status.subnet.last_sweep ? describe_sweep(*status.subnet.last_sweep) : Json()},
        {"smps", describe_smps(status.subnet.smps)},
        {"history", describe_history(call.history)},
        {"version", WEFT_VERSION},
        {"started", status.started},
        {"now", call.loop.wall_now()},
    }));
}

Task<Result<ReloadReport>> preview_reload(Control& control, bool force) {
    policy::Change change = policy::ReadFiles{.force = force};
    Result<policy::Outcome> outcome = co_await control.preview_policy(std::move(change));
    if (!outcome) co_return fail(outcome.error());
    co_return ReloadReport{.policy = *std::move(outcome)};
}

Task<Result<Response>> reload_files(const Call& call) {
    const bool dry_run = call.arguments.flag("dry_run");
    const bool force = call.arguments.flag("force");
    const Result<policy::Requester> requester = requester_of(call);
    if (!requester) co_return fail(requester.error());
    Task<Result<ReloadReport>> reload =
        dry_run ? preview_reload(call.control, force) : call.control.reload(*requester, force);
    Result<ReloadReport> report = co_await reload;
    if (!report) co_return fail(as_file_error(report.error()));
    auto build = [done = *std::move(report), dry_run] {
        Json body = describe_outcome(done.policy, dry_run);
        body.add("needs_restart", Json::array(done.needs_restart));
        return outcome_response(std::move(body), done.policy, dry_run);
    };
    co_return co_await compute_on(call.worker, std::move(build));
}

Task<Result<Response>> make_backup(const Call& call) {
    Result<std::string> bytes = co_await call.control.backup();
    if (!bytes) co_return fail(bytes.error());
    co_return Response{.content_type = "application/octet-stream", .body = *std::move(bytes)};
}

}  // namespace

Routes manager_routes() {
    return {
        {.method = "GET",
         .pattern = "/v1/status",
         .access = Access::read,
         .summary = "Say how the manager and the fabric are doing",
         .handler = get_status},
        {.method = "POST",
         .pattern = "/v1/reload",
         .access = Access::change,
         .summary = "Read the settings and the policy again, and wait until the hardware has the change",
         .parameters = {{.name = "force",
                         .summary = "the files win their conflicts with the API",
                         .type = Parameter::Type::flag},
                        dry_run_parameter()},
         .handler = [](const Call& call) -> Result<Reply> { return reload_files(call); }},
        {.method = "POST",
         .pattern = "/v1/backup",
         .summary = "Give the whole state as one file, with the secret that Weft has made",
         .handler = [](const Call& call) -> Result<Reply> { return make_backup(call); },
         .reply_type = "application/octet-stream"},
    };
}

}  // namespace weft::admin
