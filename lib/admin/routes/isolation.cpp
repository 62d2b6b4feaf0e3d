// Evidence about isolation: why two ports can or cannot talk, and whether the hardware holds what was
// planned.
#include "api/isolation.hpp"

#include <algorithm>

#include "admin/changes.hpp"
#include "admin/describe.hpp"
#include "admin/images.hpp"
#include "admin/rails.hpp"
#include "admin/reach.hpp"
#include "admin/reachability.hpp"
#include "admin/refusals.hpp"
#include "admin/routes/families.hpp"
#include "base/text.hpp"
#include "fabric/names.hpp"
#include "sa/administrator.hpp"

namespace weft::admin {
namespace {

api::SharedPartition describe_standing(const Standing& partition) {
    return {.name = partition.name,
            .pkey = partition.pkey,
            .from = if_any(partition.from_key, describe_membership),
            .to = if_any(partition.to_key, describe_membership),
            .can_talk = partition.lets_them_talk};
}

api::Obstacle describe_obstacle(const Obstacle& obstacle) {
    return {obstacle.code, obstacle.message};
}

// The joins of either port, and the paths from each to the other.
void keep_those_between(std::vector<sa::Refusal>& refusals, Guid one, Guid other) {
    std::erase_if(refusals, [&](const sa::Refusal& refusal) {
        if (refusal.port != one && refusal.port != other) return true;
        return refusal.kind == sa::Refusal::Kind::path &&
               refusal.subject.guid() != (refusal.port == one ? other : one);
    });
}

api::Reachability explain_rail(const fabric::Snapshot& snapshot, const config::Policy& policy,
                               std::vector<sa::Refusal> refusals, const RailEnd& from, const RailEnd& to) {
    const fabric::Fabric& fabric = *snapshot.fabric;
    Reachability found;
    if (from.port && to.port) found = examine_reachability(snapshot, policy, *from.port, *to.port);
    for (const RailEnd* end : {&from, &to}) {
        if (end->port) continue;
        found.obstacles.push_back(
            {"port_down", fmt::format("{} is not on the fabric: it is {}unplugged or cut off", end->label,
                                      end->is_whole_host ? "off, " : "down, ")});
    }
    keep_those_between(refusals, from.port ? fabric[*from.port].guid : Guid{},
                       to.port ? fabric[*to.port].guid : Guid{});
    const auto describe_hop = [&](const fabric::Hop& hop) { return describe_link(fabric, hop.from); };
    return {.from = describe_port(fabric, from.port),
            .to = describe_port(fabric, to.port),
            .can_talk = found.obstacles.empty(),
            .reasons = list_of(found.obstacles, describe_obstacle),
            .partitions = list_of(found.partitions, describe_standing),
            .route = list_of(found.route, describe_hop),
            .route_back = list_of(found.route_back, describe_hop),
            .refusals = describe_refusals(fabric, refusals)};
}

// The reply's own fields are those of the first rail that fails, or else of the first.
Result<api::Explanation> explanation(const fabric::Snapshot& snapshot, const config::Policy& policy,
                                     const policy::Hosts& hosts, const std::vector<sa::Refusal>& refusals,
                                     const std::string& from_name, const std::string& to_name) {
    const fabric::Fabric& fabric = *snapshot.fabric;
    const std::vector<RailEnd> from = WEFT_TRY(ends_called(from_name, fabric, hosts));
    const std::vector<RailEnd> to = WEFT_TRY(ends_called(to_name, fabric, hosts));
    api::Explanation reply;
    for (const auto& [near, far] : pair_rails(from, to, fabric)) {
        const api::Reachability pair = explain_rail(snapshot, policy, refusals, near, far);
        if (reply.rails.empty() || (reply.pair.can_talk && !pair.can_talk)) reply.pair = pair;
        reply.rails.push_back({pair, near.label, far.label});
    }
    return reply;
}

// Cards belong to the hosts that they belong to now, and partitions have the names that they had then.
Result<api::Explanation> explanation_at(const history::Image& image, const policy::CardsPtr& cards,
                                        const std::string& from, const std::string& to) {
    if (!image.routes) {
        return fail(ErrorCode::unavailable, "image {} has no routes: {}", to_string(image.sweeps()),
                    image.damaged > 0 ? "they are damaged"
                                      : "an observer keeps none, nor does a history of format 1");
    }
    const fabric::Snapshot snapshot = snapshot_of(image);
    config::Policy names;
    for (const fabric::VirtualFabric& tenant : *snapshot.virtual_fabrics)
        names.partitions.push_back({.name = tenant.name, .pkey = tenant.pkey});
    config::NodeNames given_names;
    for (const fabric::Node& node : image.fabric->nodes()) {
        if (!node.given_name.empty()) given_names.emplace(node.guid, node.given_name);
    }
    api::Explanation reply =
        WEFT_TRY(explanation(snapshot, names, {*image.fabric, cards, given_names, {}}, {}, from, to));
    reply.span = describe_image(image);
    return reply;
}

Result<OffLoop<api::Explanation>> explain_ports(const Call& call, const api::Explain& request) {
    if (request.when.image) {
        const ImageSource source = WEFT_TRY(image_source(call, request.when.image));
        return [source, cards = known_hosts(call)->shared_cards(), request]() -> Result<api::Explanation> {
            return explanation_at(*WEFT_TRY(source()), cards, request.from, request.to);
        };
    }
    if (call.control == nullptr) return fail_without_daemon();
    if (const sm::Role role = call.control->role(); role != sm::Role::master) {
        return fail(ErrorCode::unavailable, "only the master knows the routes and keys; this manager is {}",
                    to_string(role));
    }
    const policy::PolicyPtr policy = WEFT_TRY(policy_in_force(*call.control));
    const sa::Administrator* administrator = call.control->administrator();
    auto refusals =
        administrator != nullptr ? administrator->registry().refusals.all() : std::vector<sa::Refusal>{};
    return [snapshot = call.view.snapshot(), policy, refusals = std::move(refusals), request] {
        return explanation(*snapshot, policy->intent.policy, *policy->hosts, refusals, request.from,
                           request.to);
    };
}

api::Drift describe_drift(const sm::Drift& drift) {
    const auto describe_entry = [](PKey key) { return key.is_valid() ? std::optional{key} : std::nullopt; };
    return {.port = drift.port,
            .planned = list_of(drift.planned.entries(), describe_entry),
            .found = list_of(drift.found.entries(), describe_entry),
            .settings_differ = drift.settings_differ,
            .mended = drift.mended};
}

Later<OffLoop<api::Verification>> verify_tables(const Call& call, Control& control,
                                                const api::Verify& request) {
    Result<sm::Verification> result = co_await control.verify();
    if (!result) co_return fail(result.error());
    if (!result->drift.empty())
        co_await control.audit(call.caller.name,
                               "verify, and repair the drift of " + counted(result->drift.size(), "port"));
    co_return [found = *std::move(result), snapshot = control.snapshot(),
               policy = request.reach ? control.policy() : nullptr] {
        api::Verification reply{.verified = found.drift.empty() && found.unread.empty(),
                                .ports_read = found.ports_read,
                                .drift = list_of(found.drift, describe_drift),
                                .unread = found.unread};
        if (policy) reply.reach = describe_reach(*snapshot, found, *policy);
        return reply;
    };
}

}  // namespace

Routes isolation_routes() {
    return {route<api::Explain>(explain_ports), route<api::Verify>(verify_tables)};
}

}  // namespace weft::admin
