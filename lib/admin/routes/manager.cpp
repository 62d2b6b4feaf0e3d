// The manager itself: how it is doing, and reading its files again.
#include "api/manager.hpp"

#include <algorithm>

#include "admin/changes.hpp"
#include "admin/describe.hpp"
#include "admin/images.hpp"
#include "admin/routes/families.hpp"
#include "admin/visibility.hpp"
#include "api/policy.hpp"

namespace weft::admin {
namespace {

api::Sweep describe_sweep(const sm::SweepReport& sweep) {
    return {sweep.cause, sweep.ended, to_seconds(sweep.took), sweep.gets, sweep.sets};
}

api::ImageRing describe_ring(const history::History& history) {
    const auto& images = history.images();
    if (images.empty()) return {};
    return {images.size(), describe_image(*images.front()), describe_image(*images.back())};
}

api::Status describe_status(const ManagerStatus& status, const fabric::Fabric& fabric, api::ImageRing ring,
                            WallTime now) {
    const sm::Status& subnet = status.subnet;
    const auto describe_other = [&](const auto& other) {
        return describe_manager(fabric, other, subnet.self);
    };
    const auto describe_partition = [](const PartitionSummary& one) {
        return api::PartitionSummary{one.name, one.pkey, one.full_members, one.limited_members};
    };
    const auto is_router = [](const fabric::Node& node) {
        return node.is_present && node.type == wire::NodeType::router;
    };
    api::Status described{.state = to_string(subnet.role),
                          .healthy = status.is_healthy(),
                          .hosts = fabric.host_port_count(),
                          .switches = fabric.switches().size(),
                          .routers = static_cast<Count>(std::ranges::count_if(fabric.nodes(), is_router)),
                          .links = fabric.link_count(),
                          .partitions = list_of(status.partitions, describe_partition),
                          .port = describe_port(fabric, fabric.manager_port()),
                          .priority = subnet.self.priority,
                          .other_managers = list_of(subnet.others, describe_other),
                          .passes = subnet.sweeps,
                          .last_pass = if_any(subnet.last_sweep, describe_sweep),
                          .smps = {subnet.smps.gets, subnet.smps.sets, subnet.smps.lost, subnet.smps.failed},
                          .history = std::move(ring),
                          .fingerprint = status.fingerprint,
                          .version = WEFT_VERSION,
                          .started = status.started,
                          .now = now};
    for (const Problem& problem : status.problems)
        (problem.severity == Problem::Severity::error ? described.problems : described.warnings)
            .push_back(describe_problem(problem));
    return described;
}

// At once for all but a tenant, so that it answers however many replies are waiting.
Ready<api::Status> get_status(const Call& call, const api::GetStatus& /*request*/) {
    const history::OwnsKey owns = tenants_keys(call.caller);
    if (!owns)
        return describe_status(call.view.status(), *call.view.snapshot()->fabric, describe_ring(call.history),
                               call.loop.wall_now());
    return [whole = call.view.status(), source = snapshot_source(call), lost = lost_cables_source(call), owns,
            ring = describe_ring(call.history), now = call.loop.wall_now()]() -> Result<api::Status> {
        const std::shared_ptr<const fabric::Fabric> fabric = source()->fabric;
        return describe_status(excerpt_of(whole, *fabric, lost(), owns), *fabric, ring, now);
    };
}

ChangeReply reload_files(const Call& call, Control& control, const api::Reload& request) {
    const bool dry_run = request.mode.dry_run;
    const Result<policy::Requester> requester = requester_of(call, request.mode);
    if (!requester) co_return fail(requester.error());
    Later<ReloadReport> reload =
        dry_run ? control.preview_reload(request.force) : control.reload(*requester, request.force);
    Result<ReloadReport> report = co_await reload;
    if (!report) co_return fail(as_file_error(report.error()));
    co_return [done = *std::move(report), dry_run] {
        api::ChangeReport described = describe_outcome(done.policy, dry_run);
        described.needs_restart = done.needs_restart;
        return described;
    };
}

Later<Response> make_backup(const Call& call, Control& control, const api::BackUp& /*request*/) {
    if (call.caller.token)
        co_await control.audit(call.caller.name, "take a backup, which has the shared secret");
    Result<std::string> bytes = co_await control.backup();
    if (!bytes) co_return fail(bytes.error());
    co_return Response{.content_type = std::string{api::BackUp::endpoint.media_type},
                       .body = *std::move(bytes)};
}

}  // namespace

Routes manager_routes() {
    return {route<api::GetStatus>(get_status), route<api::Reload>(reload_files),
            route<api::BackUp>(make_backup)};
}

}  // namespace weft::admin
