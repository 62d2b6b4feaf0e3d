// Evidence about isolation: why two ports can or cannot talk, and whether the hardware holds what was
// planned.
#include <algorithm>

#include "admin/changes.hpp"
#include "admin/describe.hpp"
#include "admin/rails.hpp"
#include "admin/reach.hpp"
#include "admin/reachability.hpp"
#include "admin/refusals.hpp"
#include "admin/routes/families.hpp"
#include "base/text.hpp"
#include "base/waiting.hpp"
#include "fabric/names.hpp"
#include "sa/administrator.hpp"

namespace weft::admin {
namespace {

Json describe_standing(const Standing& partition) {
    const auto describe = [](std::optional<PKey> key) { return key ? describe_membership(*key) : Json(); };
    return Json::object({
        {"name", partition.name},
        {"pkey", partition.pkey},
        {"from", describe(partition.from_key)},
        {"to", describe(partition.to_key)},
        {"can_talk", partition.lets_them_talk},
    });
}

Json describe_obstacle(const Obstacle& obstacle) {
    return Json::object({{"code", obstacle.code}, {"message", obstacle.message}});
}

// The joins of either port, and the paths from each to the other.
void keep_those_between(std::vector<sa::Refusal>& refusals, Guid one, Guid other) {
    std::erase_if(refusals, [&](const sa::Refusal& refusal) {
        if (refusal.port != one && refusal.port != other) return true;
        return refusal.kind == sa::Refusal::Kind::path &&
               refusal.subject.guid() != (refusal.port == one ? other : one);
    });
}

struct RailAnswer {
    Json fields = Json::object();
    bool can_talk = false;
};

RailAnswer explain_rail(const fabric::Snapshot& snapshot, const config::Policy& policy,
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
    return {Json::object({
                {"from", from.port ? describe_port(fabric, *from.port) : Json()},
                {"to", to.port ? describe_port(fabric, *to.port) : Json()},
                {"can_talk", found.obstacles.empty()},
                {"reasons", Json::array(found.obstacles, describe_obstacle)},
                {"partitions", Json::array(found.partitions, describe_standing)},
                {"route", Json::array(found.route, describe_hop)},
                {"route_back", Json::array(found.route_back, describe_hop)},
                {"refusals", describe_refusals(fabric, refusals)},
            }),
            found.obstacles.empty()};
}

// The reply's own fields are those of the first rail that fails, or else of the first.
Result<Response> explanation(const fabric::Snapshot& snapshot, const policy::PolicyInForce& policy,
                             const std::vector<sa::Refusal>& refusals, const std::string& from_name,
                             const std::string& to_name) {
    const fabric::Fabric& fabric = *snapshot.fabric;
    const std::vector<RailEnd> from = WEFT_TRY(ends_called(from_name, fabric, *policy.hosts));
    const std::vector<RailEnd> to = WEFT_TRY(ends_called(to_name, fabric, *policy.hosts));
    std::optional<RailAnswer> chosen;
    Json rails = Json::array();
    for (const auto& [near, far] : pair_rails(from, to, fabric)) {
        RailAnswer answer = explain_rail(snapshot, policy.intent.policy, refusals, near, far);
        if (!chosen || (chosen->can_talk && !answer.can_talk)) chosen = answer;
        answer.fields.add("from_card", near.label);
        answer.fields.add("to_card", far.label);
        rails.push(answer.fields);
    }
    chosen->fields.add("rails", rails);
    return json_response(std::move(chosen->fields));
}

Result<Reply> explain_ports(const Call& call) {
    if (const sm::Role role = call.control.status().subnet.role; role != sm::Role::master) {
        return fail(ErrorCode::unavailable, "only the master knows the routes and keys; this manager is {}",
                    to_string(role));
    }
    const policy::PolicyPtr policy = WEFT_TRY(policy_in_force(call));
    const sa::Administrator* administrator = call.control.administrator();
    auto refusals =
        administrator != nullptr ? administrator->registry().refusals.all() : std::vector<sa::Refusal>{};
    return OffLoop{[snapshot = call.control.snapshot(), policy, refusals = std::move(refusals),
                    from = call.arguments.text("from").value(), to = call.arguments.text("to").value()] {
        return explanation(*snapshot, *policy, refusals, from, to);
    }};
}

Json describe_drift(const sm::Drift& drift) {
    const auto describe_entry = [](PKey key) { return key.is_valid() ? Json(key) : Json(); };
    return Json::object({
        {"port", drift.port},
        {"planned", Json::array(drift.planned.entries(), describe_entry)},
        {"found", Json::array(drift.found.entries(), describe_entry)},
        {"settings_differ", drift.settings_differ},
        {"mended", drift.mended},
    });
}

Task<Result<Response>> verify_tables(const Call& call) {
    Result<sm::Verification> result = co_await call.control.verify();
    if (!result) co_return fail(result.error());
    auto build = [found = *std::move(result), snapshot = call.control.snapshot(),
                  policy = call.arguments.flag("reach") ? call.control.policy() : nullptr] {
        Json reply = Json::object({
            {"verified", found.drift.empty() && found.unread.empty()},
            {"ports_read", found.ports_read},
            {"drift", Json::array(found.drift, describe_drift)},
            {"unread", Json::array(found.unread)},
        });
        if (policy) reply.add("reach", describe_reach(*snapshot, found, *policy));
        return json_response(std::move(reply));
    };
    co_return co_await compute_on(call.worker, std::move(build));
}

}  // namespace

Routes isolation_routes() {
    return {
        {.method = "GET",
         .pattern = "/v1/explain",
         .access = Access::read,
         .summary = "Say whether two hosts or ports can talk, by which route, and if not, why",
         .parameters = {{.name = "from",
                         .summary = "a host, or a port's LID, GUID or name",
                         .required = true},
                        {.name = "to", .summary = "the other host or port", .required = true}},
         .handler = explain_ports},
        {.method = "POST",
         .pattern = "/v1/verify",
         .summary = "Read every P_Key table back from the hardware, and mend those that differ",
         .parameters = {{.name = "reach",
                         .summary = "also say which hosts can reach which",
                         .type = Parameter::Type::flag}},
         .handler = [](const Call& call) -> Result<Reply> { return verify_tables(call); }},
    };
}

}  // namespace weft::admin
