// Evidence about isolation: why two ports can or cannot talk, and whether the hardware holds what was
// planned.
#include <algorithm>

#include "admin/changes.hpp"
#include "admin/describe.hpp"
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

// Nothing for a port that may well exist, but is not on the fabric now.
Result<std::optional<fabric::PortIndex>> find_talker(const fabric::Fabric& fabric,
                                                     const partition::HostDirectory& hosts,
                                                     std::string_view name) {
    const Result<fabric::PortIndex> port = resolve_port(fabric, name);
    if (port) return fabric.end_port_of(*port);
    const bool is_guid = parse_guid(name) && parse_unsigned(name).value_or(~0ULL) > permissive_lid.value();
    const bool is_known = is_guid || hosts.contains(to_lower(fabric::short_name(name)));
    if (port.error().code == ErrorCode::not_found && is_known) return std::nullopt;
    return fail(port.error());
}

// The joins of either port, and the paths from each to the other.
void keep_those_between(std::vector<sa::Refusal>& refusals, Guid one, Guid other) {
    std::erase_if(refusals, [&](const sa::Refusal& refusal) {
        if (refusal.port != one && refusal.port != other) return true;
        return refusal.kind == sa::Refusal::Kind::path &&
               refusal.subject.guid() != (refusal.port == one ? other : one);
    });
}

Result<Response> explanation(const fabric::Snapshot& snapshot, const partition::Intent& intent,
                             std::vector<sa::Refusal> refusals, const std::string& from_name,
                             const std::string& to_name) {
    const fabric::Fabric& fabric = *snapshot.fabric;
    const std::optional<fabric::PortIndex> from = WEFT_TRY(find_talker(fabric, intent.hosts, from_name));
    const std::optional<fabric::PortIndex> to = WEFT_TRY(find_talker(fabric, intent.hosts, to_name));

    Reachability found;
    if (from && to) found = examine_reachability(snapshot, intent.policy, *from, *to);
    for (const auto& [port, name] : {std::pair{from, from_name}, std::pair{to, to_name}}) {
        if (port) continue;
        found.obstacles.push_back(
            {"port_down", fmt::format("{} is not on the fabric: it is off, unplugged or cut off", name)});
    }
    keep_those_between(refusals, from ? fabric[*from].guid : Guid{}, to ? fabric[*to].guid : Guid{});
    const auto describe_hop = [&](const fabric::Hop& hop) { return describe_link(fabric, hop.from); };
    return json_response(Json::object({
        {"from", from ? describe_port(fabric, *from) : Json()},
        {"to", to ? describe_port(fabric, *to) : Json()},
        {"can_talk", found.obstacles.empty()},
        {"reasons", Json::array(found.obstacles, describe_obstacle)},
        {"partitions", Json::array(found.partitions, describe_standing)},
        {"route", Json::array(found.route, describe_hop)},
        {"route_back", Json::array(found.route_back, describe_hop)},
        {"refusals", describe_refusals(fabric, refusals)},
    }));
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
        return explanation(*snapshot, policy->intent, refusals, from, to);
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
    auto build = [found = *std::move(result)] {
        return json_response(Json::object({
            {"verified", found.drift.empty() && found.unread.empty()},
            {"ports_read", found.ports_read},
            {"drift", Json::array(found.drift, describe_drift)},
            {"unread", Json::array(found.unread)},
        }));
    };
    co_return co_await compute_on(call.worker, std::move(build));
}

}  // namespace

Routes isolation_routes() {
    return {
        {.method = "GET",
         .pattern = "/v1/explain",
         .access = Access::read,
         .summary = "Say whether two ports can talk, by which route, and if not, why",
         .parameters = {{.name = "from", .summary = "a LID, a GUID or a name", .required = true},
                        {.name = "to", .summary = "the other port", .required = true}},
         .handler = explain_ports},
        {.method = "POST",
         .pattern = "/v1/verify",
         .summary = "Read every P_Key table back from the hardware, and mend those that differ",
         .handler = [](const Call& call) -> Result<Reply> { return verify_tables(call); }},
    };
}

}  // namespace weft::admin
