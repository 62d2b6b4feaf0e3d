// The policy as a whole: its text, its past, and changes that are not to one partition.
#include "admin/changes.hpp"
#include "admin/routes/families.hpp"
#include "admin/takeover.hpp"
#include "base/text.hpp"
#include "base/waiting.hpp"
#include "config/policy_file.hpp"
#include "config/policy_writer.hpp"

namespace weft::admin {
namespace {

// A partition may be written only once, so those of the drop-ins become comments.
std::string as_main_file(config::Policy policy, const std::set<PKey>& in_drop_ins) {
    const auto is_drop_in = [&](const config::Partition& partition) {
        return in_drop_ins.contains(partition.pkey);
    };
    const config::Policy others{policy.partitions.only(is_drop_in)};
    policy.partitions.erase_if(is_drop_in);
    std::string text = config::to_yaml(policy);
    if (others.partitions.empty()) return text;
    text += "\n# These are written in partitions.d, and changes through the API stay on top of them.\n";
    const std::string rest = config::to_yaml(others);
    for (const std::string_view line : split(trim(rest), '\n')) text += fmt::format("# {}\n", line);
    return text;
}

Result<Reply> export_policy(const Call& call) {
    const policy::PolicyPtr policy = WEFT_TRY(policy_in_force(call));
    return OffLoop{[policy, in_drop_ins = call.control.partitions_in_drop_ins()] {
        return policy_response(Json::object({
                                   {"revision", policy->revision.number},
                                   {"origin", to_string(policy->revision.origin)},
                                   {"policy", config::to_yaml(policy->intent.policy)},
                                   {"main_file", as_main_file(policy->intent.policy, in_drop_ins)},
                               }),
                               policy->revision.number);
    }};
}

Task<Result<Response>> plan_policy(const Call& call) {
    policy::ReadFiles change;
    if (std::optional<std::string> text = call.arguments.text("policy")) {
        auto parse = [given = *std::move(text)] { return config::parse_policy(given, "policy"); };
        Result<config::Policy> policy = co_await compute_on(call.worker, std::move(parse));
        if (!policy) co_return fail(ErrorCode::invalid_argument, "{}", policy.error().message);
        change.instead = *std::move(policy);
    }
    if (call.control.only_observes()) co_return co_await answer_takeover_plan(call, std::move(change));
    co_return co_await answer_preview(call, std::move(change));
}

Result<Reply> pin_name(const Call& call) {
    policy::PinName change{.name = call.arguments.text("name").value(),
                           .is_confirmed = call.arguments.flag("confirm"),
                           .drops_others = call.arguments.flag("only")};
    for (const std::string& text : call.arguments.list("guids")) {
        change.ports.push_back(WEFT_TRY(parse_guid(text)));
    }
    return answer_change(call, std::move(change));
}

Result<Reply> accept(const Call& call) {
    const std::string what = call.arguments.text("what").value();
    if (what == "losses") return answer_change(call, policy::AcceptLosses{});
    if (what == "files") return answer_change(call, policy::AcceptFiles{});
    return answer_change(call, policy::AcceptPorts{.is_confirmed = call.arguments.flag("confirm")});
}

Json describe_audit_entry(const policy::AuditEntry& entry) {
    const bool was_refused = !entry.refusal.empty();
    return Json::object({
        {"time", entry.time},
        {"who", entry.who},
        {"what", entry.what},
        {"changes", Json::array(entry.changes)},
        {"revision", entry.revision == 0 ? Json() : Json(entry.revision)},
        {"refusal", was_refused ? Json(entry.refusal) : Json()},
    });
}

Task<Result<Response>> list_audit_trail(const Call& call) {
    Result<std::vector<policy::AuditEntry>> trail = co_await call.control.audit_trail(entry_limit(call));
    if (!trail) co_return fail(trail.error());
    auto build = [entries = *std::move(trail)] {
        return json_response(Json::object({{"entries", Json::array(entries, describe_audit_entry)}}));
    };
    co_return co_await compute_on(call.worker, std::move(build));
}

}  // namespace

Routes policy_routes() {
    const Parameter text{.name = "policy",
                         .summary = "YAML or OpenSM's format, in place of what the daemon's files hold"};
    const Parameter host{.name = "name", .summary = "a host name", .required = true};
    const Parameter guids{.name = "guids",
                          .summary = "port GUIDs; by default those that show the name now",
                          .type = Parameter::Type::list};
    return {
        {.method = "GET",
         .pattern = "/v1/policy",
         .access = Access::read,
         .summary = "Give the whole policy in force as YAML",
         .handler = export_policy},
        {.method = "GET",
         .pattern = "/v1/policy/audit",
         .access = Access::read,
         .summary = "List who changed what, newest first",
         .parameters = {entry_limit_parameter()},
         .handler = [](const Call& call) -> Result<Reply> { return list_audit_trail(call); }},
        {.method = "POST",
         .pattern = "/v1/policy/plan",
         .summary = "Say what a reload, or an observer's takeover, would change, and write nothing",
         .parameters = {text},
         .handler = [](const Call& call) -> Result<Reply> { return plan_policy(call); }},
        {.method = "POST",
         .pattern = "/v1/policy/undo",
         .summary = "Go back to the previous policy",
         .parameters = {dry_run_parameter()},
         .handler = [](const Call& call) -> Result<Reply> { return answer_change(call, policy::Undo{}); }},
        {.method = "POST",
         .pattern = "/v1/policy/reset",
         .summary = "Drop every change that was made through the API",
         .parameters = {{.name = "confirm",
                         .summary = "also if that deletes a partition or widens one",
                         .type = Parameter::Type::flag},
                        dry_run_parameter()},
         .handler = [](const Call& call) -> Result<Reply> {
             return answer_change(call, policy::DropEdits{call.arguments.flag("confirm")});
         }},
        {.method = "POST",
         .pattern = "/v1/policy/accept",
         .summary = "End a hold, or take note of lost changes",
         .parameters = {{.name = "what",
                         .summary =
                             "the keys that the ports hold, the files and the stored changes, or the losses",
                         .required = true,
                         .choices = {"ports", "files", "losses"}},
                        {.name = "confirm",
                         .summary = "the ports, also if that drops members that are down",
                         .type = Parameter::Type::flag},
                        dry_run_parameter()},
         .handler = accept},
        {.method = "POST",
         .pattern = "/v1/policy/pin",
         .summary = "Make cards a host's, as after a card swap",
         .parameters = {host,
                        guids,
                        {.name = "only",
                         .summary = "take all other cards from the host",
                         .type = Parameter::Type::flag},
                        {.name = "confirm",
                         .summary = "also if that takes a running port from a tenant",
                         .type = Parameter::Type::flag},
                        dry_run_parameter()},
         .handler = pin_name},
    };
}

}  // namespace weft::admin
