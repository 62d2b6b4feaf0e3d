// The policy as a whole: its text, its past, and changes that are not to one partition.
#include "api/policy.hpp"

#include "admin/changes.hpp"
#include "admin/routes/families.hpp"
#include "admin/takeover.hpp"
#include "base/text.hpp"
#include "base/waiting.hpp"
#include "config/policy_file.hpp"
#include "config/policy_writer.hpp"
#include "config/values.hpp"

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

Result<OffLoop<api::PolicyText>> export_policy(const Call& /*call*/, Control& control,
                                               const api::GetPolicy& /*request*/) {
    const policy::PolicyPtr policy = WEFT_TRY(policy_in_force(control));
    return [policy, in_drop_ins = control.partitions_in_drop_ins()] {
        return api::PolicyText{.revision = policy->revision.number,
                               .origin = to_string(policy->revision.origin),
                               .policy = config::to_yaml(policy->intent.policy),
                               .main_file = as_main_file(policy->intent.policy, in_drop_ins)};
    };
}

ChangeReply plan_policy(const Call& call, Control& control, const api::PlanPolicy& request) {
    policy::ReadFiles change;
    if (request.policy) {
        auto parse = [given = *request.policy] { return config::parse_policy(given, "policy"); };
        Result<config::Policy> policy = co_await compute_on(call.worker, std::move(parse));
        if (!policy) co_return fail(ErrorCode::invalid_argument, "{}", policy.error().message);
        change.instead = *std::move(policy);
    }
    ChangeReply reply = control.only_observes() ? answer_takeover_plan(control, std::move(change))
                                                : answer_change(call, {.dry_run = true}, std::move(change));
    co_return co_await reply;
}

ChangeReply undo(const Call& call, Control& /*control*/, const api::Undo& request) {
    return answer_change(call, request.mode, policy::Undo{});
}

ChangeReply reset_policy(const Call& call, Control& /*control*/, const api::ResetPolicy& request) {
    return answer_change(call, request.mode, policy::DropEdits{request.confirm});
}

Result<policy::Change> pinning_in(const api::PinName& request) {
    policy::PinName change{
        .name = request.name, .is_confirmed = request.confirm, .drops_others = request.only};
    for (const std::string& text : request.guids) change.ports.push_back(WEFT_TRY(parse_guid(text)));
    return change;
}

ChangeReply pin_name(const Call& call, Control& /*control*/, const api::PinName& request) {
    return answer_change(call, request.mode, pinning_in(request));
}

ChangeReply accept(const Call& call, Control& /*control*/, const api::AcceptPolicy& request) {
    if (request.what == "losses") return answer_change(call, request.mode, policy::AcceptLosses{});
    if (request.what == "files") return answer_change(call, request.mode, policy::AcceptFiles{});
    return answer_change(call, request.mode, policy::AcceptPorts{.is_confirmed = request.confirm});
}

api::AuditEntry describe_audit_entry(const policy::AuditEntry& entry) {
    return {.time = entry.time,
            .who = entry.who,
            .what = entry.what,
            .changes = entry.changes,
            .revision = entry.revision == 0 ? std::nullopt : std::optional{entry.revision},
            .refusal = unless_empty(entry.refusal)};
}

Later<OffLoop<api::AuditTrail>> list_audit_trail(const Call& /*call*/, Control& control,
                                                 const api::GetAuditTrail& request) {
    const Result<PKey> key = request.pkey ? config::parse_pkey(*request.pkey) : PKey{};
    if (!key) co_return fail(key.error());
    const std::size_t most = request.latest.most();
    Result<std::vector<policy::AuditEntry>> trail =
        co_await control.audit_trail(request.pkey ? api::limits::entries : most);
    if (!trail) co_return fail(trail.error());
    if (request.pkey) {
        std::erase_if(*trail, [&](const policy::AuditEntry& entry) {
            return std::ranges::count(entry.partitions, key->base()) == 0;
        });
        trail->resize(std::min(trail->size(), most));
    }
    co_return
        [entries = *std::move(trail)] { return api::AuditTrail{list_of(entries, describe_audit_entry)}; };
}

}  // namespace

Routes policy_routes() {
    return {route<api::GetPolicy>(export_policy),  route<api::GetAuditTrail>(list_audit_trail),
            route<api::PlanPolicy>(plan_policy),   route<api::Undo>(undo),
            route<api::ResetPolicy>(reset_policy), route<api::AcceptPolicy>(accept),
            route<api::PinName>(pin_name)};
}

}  // namespace weft::admin
