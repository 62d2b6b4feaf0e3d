// weftctl plan, undo and accept, and partition export, import and audit.
#include <algorithm>
#include <array>

#include "config/policy_file.hpp"
#include "config/policy_writer.hpp"
#include "weftctl/change_report.hpp"
#include "weftctl/commands/families.hpp"
#include "weftctl/format.hpp"
#include "weftctl/table.hpp"
#include "weftctl/takeover_view.hpp"

namespace weft::ctl {
namespace {

// Here and not in the daemon, which may not see the file and would not know it by the user's path.
tl::expected<std::string, Outcome> file_as_yaml(const admin::Arguments::Value& path, bool json) {
    const Result<config::Policy> policy = config::load_policy(std::get<std::string>(path));
    if (policy) return config::to_yaml(*policy);
    return tl::unexpected{
        failure(ExitStatus::refused, to_string(ErrorCode::refused), policy.error().message, json)};
}

Outcome import_file(Invocation invocation, const Send& /*send*/) {
    const auto yaml = file_as_yaml(invocation.take("file").value(), invocation.json);
    if (!yaml) return yaml.error();
    return {.out = invocation.json ? admin::Json::object({{"policy", *yaml}}).text() + '\n' : *yaml};
}

Outcome plan_file(Invocation invocation, const Send& send) {
    if (const auto path = invocation.take("file")) {
        const auto yaml = file_as_yaml(*path, invocation.json);
        if (!yaml) return yaml.error();
        invocation.arguments.emplace_back("policy", *yaml);
    }
    CallRoute route = change_route("POST", "/v1/policy/plan");
    route.show = [](const JsonValue& reply) {
        return reply["takeover"].is_null() ? show_change(reply) : show_takeover(reply);
    };
    const tl::expected<Answer, Outcome> answer = route.ask(invocation, send);
    if (!answer) return answer.error();
    Outcome outcome = route.present(*answer, invocation);
    if (!answer->value["takeover"]["disruptions"].items().empty()) outcome.status = ExitStatus::refused;
    return outcome;
}

Outcome export_policy(Invocation invocation, const Send& send) {
    CallRoute route{.method = "GET", .pattern = "/v1/policy"};
    route.show = [](const JsonValue& reply) { return std::string{reply["main_file"].text()}; };
    if (invocation.take("all"))
        route.show = [](const JsonValue& reply) { return std::string{reply["policy"].text()}; };
    return route(invocation, send);
}

std::string show_audit_trail(const JsonValue& reply) {
    if (reply["entries"].items().empty()) return "The policy has not been changed.\n";
    Table table{{{"TIME"}, {"WHO"}, {"REVISION", Align::right}, {"WHAT"}}};
    for (const JsonValue& entry : reply["entries"].items()) {
        const bool was_refused = !entry["refusal"].is_null();
        table.add({as_time(entry["time"]), as_text(entry["who"]),
                   was_refused ? "refused" : as_text(entry["revision"]), as_text(entry["what"])});
        if (was_refused) table.add({"", "", "", "  " + as_text(entry["refusal"])});
        // Most changes through the API say it all themselves.
        const bool says_more =
            std::ranges::none_of(std::array{"add ", "remove ", "create ", "delete "},
                                 [&](const char* verb) { return entry["what"].text().starts_with(verb); });
        for (const JsonValue& change : entry["changes"].items()) {
            if (says_more) table.add({"", "", "", "  " + as_text(change)});
        }
    }
    return table.text();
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
         .action = CallRoute{.method = "GET", .pattern = "/v1/policy/audit", .show = show_audit_trail}},
        {.name = "plan",
         .also_under = "partition",
         .summary = "Say what a reload or a takeover would change",
         .details = "Nothing is written. Edits made with weftctl partition stay on top of the file.\n"
                    "With weftd --observe, it says what becoming master would do to LIDs, P_Keys and\n"
                    "routes, and whether any running host would notice. If so, exit status 1.",
         .arguments = {{.name = "FILE", .help = "A policy, in either format, in place of the daemon's"}},
         .action = plan_file},
        {.name = "undo",
         .also_under = "partition",
         .summary = "Go back to the previous policy",
         .arguments = {dry_run_argument()},
         .action = change_route("POST", "/v1/policy/undo")},
        {.name = "accept",
         .summary = "End a hold of the policy, or take note of lost changes",
         .details = "ports:  the keys that the ports hold become the policy. Members that are down,\n"
                    "        and keywords in tenants' partitions, are dropped.\n"
                    "files:  the files are applied, with the stored changes on top.\n"
                    "losses: the changes that status lists as lost are let go.",
         .arguments = {{.name = "WHAT",
                        .help = "ports, files or losses",
                        .required = true,
                        .choices = {"ports", "files", "losses"}},
                       {.name = "--yes",
                        .help = "Accept the ports even if that drops members",
                        .type = Argument::Type::flag},
                       dry_run_argument()},
         .action = confirmable_change("/v1/policy/accept")},
    };
}

}  // namespace weft::ctl
