// weftctl plan, undo and accept, and partition export, import and audit.
#include "api/policy.hpp"

#include <algorithm>
#include <array>

#include "config/policy_file.hpp"
#include "config/policy_writer.hpp"
#include "weftctl/cabling_view.hpp"
#include "weftctl/change_report.hpp"
#include "weftctl/commands/families.hpp"
#include "weftctl/format.hpp"
#include "weftctl/table.hpp"
#include "weftctl/takeover_view.hpp"

namespace weft::ctl {
namespace {

// Here and not in the daemon, which may not see the file and would not know it by the user's path.
OrEnd<std::string> file_as_yaml(const api::Value& path, bool json) {
    const Result<config::Policy> policy = config::load_policy(std::get<std::string>(path));
    if (policy) return config::to_yaml(*policy);
    return tl::unexpected{
        failure(ExitStatus::refused, to_string(ErrorCode::refused), policy.error().message, json)};
}

Outcome import_file(Invocation invocation, const Send& /*send*/) {
    const auto yaml = file_as_yaml(invocation.take("file").value(), invocation.json);
    if (!yaml) return yaml.error();
    return {.out = invocation.json ? api::Json::object({{"policy", *yaml}}).text() + '\n' : *yaml};
}

Outcome plan_file(Invocation invocation, const Send& send) {
    if (const auto path = invocation.take("file")) {
        const auto yaml = file_as_yaml(*path, invocation.json);
        if (!yaml) return yaml.error();
        invocation.arguments.emplace_back("policy", *yaml);
    }
    CallRoute route = change_route<api::PlanPolicy>;
    route.show = [](const auto& reply) { return reply.takeover ? show_takeover(reply) : show_change(reply); };
    route.is_good = [](const api::ChangeReport& reply) {
        return reply.complete && (!reply.takeover || reply.takeover->disruptions.empty());
    };
    return route(invocation, send);
}

Outcome export_policy(Invocation invocation, const Send& send) {
    CallRoute<api::GetPolicy> route;
    route.show = [](const auto& reply) { return reply.main_file; };
    if (invocation.take("all")) route.show = [](const auto& reply) { return reply.policy; };
    return route(invocation, send);
}

std::string show_audit_trail(const api::AuditTrail& reply) {
    if (reply.entries.empty()) return "The policy has not been changed.\n";
    Table table{{{"TIME"}, {"WHO"}, {"REVISION", Align::right}, {"WHAT"}}};
    for (const auto& entry : reply.entries) {
        const bool was_refused = entry.refusal.has_value();
        table.add({as_time(entry.time), as_text(entry.who), was_refused ? "refused" : as_text(entry.revision),
                   as_text(entry.what)});
        if (was_refused) table.add({"", "", "", "  " + as_text(entry.refusal)});
        // Most changes through the API say it all themselves.
        const bool says_more =
            std::ranges::none_of(std::array{"add ", "remove ", "create ", "delete "},
                                 [&](const char* verb) { return entry.what.starts_with(verb); });
        for (const auto& change : entry.changes) {
            if (says_more) table.add({"", "", "", "  " + as_text(change)});
        }
    }
    return table.text();
}

Outcome accept(Invocation invocation, const Send& send) {
    const api::Value what = invocation.take("what").value();
    if (api::spelling_of(what) == "fabric") {
        invocation.take("yes");
        return CallRoute<api::AcceptCabling>{show_accepted_cabling}(invocation, send);
    }
    if (invocation.take("names"))
        return failure(ExitStatus::usage, "usage", "only accept fabric takes names", invocation.json);
    invocation.arguments.emplace_back("what", what);
    return confirmable_change<api::AcceptPolicy>(invocation, send);
}

}  // namespace

Commands policy_commands() {
    return {
        {.name = "partition export",
         .summary = "Print the whole policy in force as YAML",
         .details = "The files and the edits together, in a form that can replace partitions.yaml.\n"
                    "The partitions of partitions.d are therefore comments.",
         .arguments = {{.name = "--all",
                        .help = "Write out those of partitions.d too",
                        .type = Argument::Type::flag}},
         .action = export_policy},
        {.name = "partition import",
         .summary = "Print OpenSM's partitions.conf as YAML",
         .details = "It needs no daemon, and changes nothing.",
         .arguments = {{.name = "FILE", .help = "A policy, in either format", .required = true}},
         .action = import_file},
        {.name = "partition audit",
         .summary = "List who changed what, newest first",
         .arguments = {limit_argument()},
         .action = CallRoute<api::GetAuditTrail>{show_audit_trail}},
        {.name = "plan",
         .also_under = "partition",
         .summary = "Say what a reload or a takeover would change",
         .details = "Nothing is written. Edits made with weftctl partition stay on top of the file.\n"
                    "With weftd --observe, it says what becoming master would do to LIDs, P_Keys,\n"
                    "routes, lane tables, multicast groups and paths, and whether any running host\n"
                    "would notice. If so, exit status 1.",
         .arguments = {{.name = "FILE", .help = "A policy, in either format, in place of the daemon's"}},
         .action = plan_file},
        {.name = "undo",
         .also_under = "partition",
         .summary = "Go back to the previous policy",
         .arguments = {dry_run_argument()},
         .action = change_route<api::Undo>},
        {.name = "accept",
         .summary = "Accept a change of the fabric, or end a hold of the policy",
         .details = "fabric: what topology check lists is meant, and is expected from now on.\n"
                    "ports:  the keys that the ports hold become the policy. Members that are down,\n"
                    "        and keywords in tenants' partitions, are dropped.\n"
                    "files:  the files are applied, with the stored changes on top.\n"
                    "losses: the changes that status lists as lost are let go.",
         .arguments = {{.name = "WHAT",
                        .help = "One of",
                        .required = true,
                        .choices = {"fabric", "ports", "files", "losses"}},
                       {.name = "NAMES",
                        .help = "Of the fabric, only these ports, switches or hosts",
                        .type = Argument::Type::list},
                       {.name = "--yes",
                        .help = "Accept the ports even if that drops members",
                        .type = Argument::Type::flag},
                       dry_run_argument()},
         .action = accept},
    };
}

}  // namespace weft::ctl
