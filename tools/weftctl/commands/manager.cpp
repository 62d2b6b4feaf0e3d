// weftctl status, reload, handover, enrol, backup, restore and capture.
#include <iomanip>
#include <iostream>

#include "base/file.hpp"
#include "base/text.hpp"
#include "config/usual_places.hpp"
#include "mad/recorder.hpp"
#include "migration/restore.hpp"
#include "weftctl/change_report.hpp"
#include "weftctl/commands/families.hpp"
#include "weftctl/folders.hpp"
#include "weftctl/format.hpp"
#include "weftctl/table.hpp"

namespace weft::ctl {
namespace {

constexpr int longest_token = 256;

std::string state_line(const JsonValue& status) {
    if (status["healthy"].is_true()) return as_text(status["state"]) + ", healthy";
    return as_text(status["state"]) +
           (status["problems"].items().empty() ? ", not ready yet" : ", NOT HEALTHY");
}

std::string fabric_line(const JsonValue& status) {
    const std::string routers =
        status["routers"].count() == 0 ? "" : as_counted(status["routers"], "router") + ", ";
    return fmt::format("{}, {}, {}{}", as_counted(status["hosts"], "host port"),
                       as_counted(status["switches"], "switch", "switches"), routers,
                       as_counted(status["links"], "link"));
}

std::string history_line(const JsonValue& history, const JsonValue& now) {
    if (history["live"].is_null()) return "no images";
    return fmt::format("{} over {}, the newest {} ago", as_counted(history["images"], "image"),
                       as_span_between(history["oldest"]["image_start"], history["live"]["image_end"]),
                       as_span_between(history["live"]["image_end"], now));
}

std::string place_of(const JsonValue& manager) {
    return manager["port"].is_null() ? as_text(manager["guid"]) : as_port(manager["port"]);
}

std::string manager_line(const JsonValue& other) {
    std::string line = fmt::format("{} on {}", as_text(other["state"]), place_of(other));
    if (as_text(other["state"]) == "silent") return line;
    line += fmt::format(", priority {}", other["priority"].count());
    if (as_text(other["standing"]) == "unlisted") return line + ", not enrolled";
    if (as_text(other["standing"]) == "other_key") return line + ", with another SM_Key";
    if (!other["is_weft"].is_true()) return line + ", not Weft";
    if (other["same_policy"].is_null()) return line;
    if (other["shares_secret"].is_true())
        return line + (other["same_policy"].is_true() ? ", in step" : ", not in step yet");
    return line + (other["same_policy"].is_true() ? ", the same policy" : ", another policy");
}

std::string status_facts(const JsonValue& status) {
    Table facts = Table::of_facts();
    facts.add({"State", state_line(status)});
    facts.add({"Fabric", fabric_line(status)});
    facts.add({"Manager",
               fmt::format("weftd {}{}, priority {}, up {}", as_text(status["version"]),
                           status["port"].is_null() ? "" : " on " + as_port(status["port"]),
                           status["priority"].count(), as_span_between(status["started"], status["now"]))});
    for (const JsonValue& other : status["other_managers"].items())
        facts.add({"Other manager", manager_line(other)});
    if (const JsonValue& pass = status["last_pass"]; !pass.is_null()) {
        facts.add({"Last sweep",
                   fmt::format("{} ago ({}): {} and {} in {}", as_span_between(pass["ended"], status["now"]),
                               as_text(pass["cause"]), as_counted(pass["gets"], "read"),
                               as_counted(pass["sets"], "write"), as_span(pass["took_seconds"]))});
    }
    facts.add({"Counters", history_line(status["history"], status["now"])});
    return facts.text();
}

// A cloud has hundreds of partitions, and the status should fit on a screen.
std::string partition_table(std::span<const JsonValue> partitions) {
    if (partitions.empty()) return "";
    const std::size_t shown = std::min<std::size_t>(partitions.size(), 10);
    Table table{{{"PARTITION"}, {"PKEY"}, {"FULL", Align::right}, {"LIMITED", Align::right}}};
    for (const JsonValue& partition : partitions.first(shown)) {
        table.add({as_text(partition["name"]), as_text(partition["pkey"]),
                   as_count(partition["full_members"]), as_count(partition["limited_members"])});
    }
    const std::size_t rest = partitions.size() - shown;
    return '\n' + table.text() + (rest == 0 ? "" : fmt::format("and {} more; --json lists them all\n", rest));
}

std::string problem_list(std::string_view heading, std::span<const JsonValue> problems) {
    if (problems.empty()) return "";
    std::string text = fmt::format("\n{}\n", heading);
    for (const JsonValue& problem : problems) text += fmt::format("  - {}\n", as_text(problem["message"]));
    return text;
}

std::string show_status(const JsonValue& status) {
    return status_facts(status) + partition_table(status["partitions"].items()) +
           problem_list("Problems", status["problems"].items()) +
           problem_list("Warnings", status["warnings"].items());
}

std::string show_reload(const JsonValue& report) {
    std::string text = show_change(report);
    for (const JsonValue& setting : report["needs_restart"].items()) {
        text += fmt::format("The new {} takes effect when weftd is restarted.\n", as_text(setting));
    }
    return text;
}

std::string show_handover(const JsonValue& reply) {
    const std::string place = place_of(reply["successor"]);
    if (reply["dry_run"].is_true()) return fmt::format("Would hand over to the manager on {}.\n", place);
    return fmt::format("The manager on {} is master now, and this one stands by.\n", place);
}

std::string show_enrolment(const JsonValue& reply) {
    if (!reply["token"].is_null()) return as_text(reply["token"]) + '\n';
    if (reply["peers"].count() > 0) return "Enrolled. weftctl status says when this manager is in step.\n";
    return "The secret is stored, but no other manager that is running has it.\n";
}

Outcome enrol(Invocation invocation, const Send& send) {
    if (const std::optional<admin::Arguments::Value> given = invocation.take("token")) {
        std::string token = std::get<std::string>(*given);
        if (token == "-") std::cin >> std::setw(longest_token) >> token;
        invocation.arguments.emplace_back("token", token);
    }
    return CallRoute{
        .method = "POST", .pattern = "/v1/enrol", .show = show_enrolment, .patience = patience_for_changes}(
        invocation, send);
}

Outcome report(const Invocation& invocation, const admin::Json& fields, const std::string& sentence) {
    return {.out = (invocation.json ? fields.text() : sentence) + '\n'};
}

Outcome back_up(Invocation invocation, const Send& send) {
    const std::filesystem::path file = take_path(invocation, "file").value();
    const CallRoute route{
        .method = "POST", .pattern = "/v1/backup", .patience = patience_for_changes, .is_binary = true};
    const tl::expected<Answer, Outcome> answer = route.ask(invocation, send);
    if (!answer) return answer.error();
    if (const Result<> written = write_private_file(file, answer->body); !written)
        return failure(written.error(), invocation.json);
    return report(invocation, admin::Json::object({{"file", file.native()}, {"bytes", answer->body.size()}}),
                  fmt::format("Wrote {}. Keep it private, since it can hold the secret.", file.native()));
}

Outcome restore(Invocation invocation, const Send& /*send*/) {
    const std::filesystem::path folder =
        take_path(invocation, "state_dir").value_or(config::usual_state_folder);
    const Result<std::uint64_t> revision = migration::restore(take_path(invocation, "file").value(), folder);
    if (!revision) return failure(revision.error(), invocation.json);
    return report(
        invocation, admin::Json::object({{"state_dir", folder.native()}, {"revision", *revision}}),
        fmt::format("Restored revision {} of the policy to {}. Start weftd.", *revision, folder.native()));
}

Outcome capture(Invocation invocation, const Send& send) {
    const std::filesystem::path file = take_path(invocation, "file").value();
    const CallRoute route{.method = "POST",
                          .pattern = "/v1/capture",
                          .patience = mad::Recorder::longest_capture + 30s,
                          .is_binary = true};
    const tl::expected<Answer, Outcome> answer = route.ask(invocation, send);
    if (!answer) return answer.error();
    if (const Result<> written = write_private_file(file, answer->body); !written)
        return failure(written.error(), invocation.json);
    const std::size_t packets = mad::PcapFile::packets_in(answer->body.size());
    const bool is_full = mad::PcapFile::is_full(answer->body.size());
    return report(invocation,
                  admin::Json::object({{"file", file.native()}, {"packets", packets}, {"full", is_full}}),
                  fmt::format("Wrote {} to {}.{}", counted(packets, "MAD"), file.native(),
                              is_full ? " It is full, so later ones are missing." : ""));
}

Commands state_commands() {
    return {
        {.name = "enrol",
         .summary = "Let a standby stand in for the master",
         .details = "On the master it prints a token, which is the shared secret. Give that to the\n"
                    "standby. Example:\n"
                    "  weftctl enrol | ssh mgmt02 weftctl enrol -",
         .arguments = {{.name = "TOKEN", .help = "The master's, or - to read it from the input"}},
         .action = enrol},
        {.name = "backup",
         .summary = "Write the running daemon's state to one file",
         .details = "It has the policy, hosts, held links, LIDs, the audit trail and the secret that\n"
                    "Weft has made. It has neither your own files nor the counters.",
         .arguments = {{.name = "FILE", .help = "It is replaced whole, or not at all", .required = true}},
         .action = back_up},
        {.name = "restore",
         .summary = "Put a backup into a state folder",
         .details = "Stop weftd first. If the ports show changes that the backup lacks, their\n"
                    "P_Keys stay as they are until `weftctl accept`.",
         .arguments = {{.name = "FILE", .help = "From weftctl backup", .required = true},
                       {.name = "--state-dir", .help = "Otherwise /var/lib/weft", .value_name = "DIR"}},
         .action = restore},
        {.name = "capture",
         .summary = "Record the daemon's MADs in a file for Wireshark",
         .details = "M_Keys, SM_Keys and all other secret keys are blanked. After weftd --capture,\n"
                    "the first file begins with the daemon's first MAD. A file takes at most 64 MiB.",
         .arguments = {{.name = "FILE", .help = "In the pcap format", .required = true},
                       {.name = "--for", .help = "Otherwise 30s; at most 10m", .value_name = "DURATION"}},
         .action = capture},
    };
}

}  // namespace

Commands manager_commands() {
    Commands commands{
        {.name = "status",
         .summary = "Say whether the fabric is healthy, and if not, why",
         .details = "The exit status is 0 only if it is healthy. Warnings do not count against that.",
         .action =
             CallRoute{.method = "GET", .pattern = "/v1/status", .show = show_status, .verdict = "healthy"}},
        {.name = "reload",
         .summary = "Apply the edited settings and partitions",
         .details = "It returns when the hardware has the change. A file with any error is refused\n"
                    "whole, and the running policy stays. So is one that conflicts with a change\n"
                    "made through the API.",
         .arguments = {{.name = "--force",
                        .help = "The files win their conflicts",
                        .type = Argument::Type::flag},
                       dry_run_argument()},
         .action = CallRoute{.method = "POST",
                             .pattern = "/v1/reload",
                             .show = show_reload,
                             .verdict = "complete",
                             .patience = patience_for_changes}},
        {.name = "handover",
         .summary = "Make a standby the master",
         .details = "This manager then stands by, whatever its priority, until it is restarted, is\n"
                    "handed the fabric back, or finds the master gone.",
         .arguments = {{.name = "TO", .help = "The standby's port; by default the best placed"},
                       {.name = "--force",
                        .help = "Also to a Weft that has another policy",
                        .type = Argument::Type::flag},
                       dry_run_argument()},
         .action = CallRoute{.method = "POST",
                             .pattern = "/v1/handover",
                             .show = show_handover,
                             .patience = patience_for_changes}},
    };
    std::ranges::move(state_commands(), std::back_inserter(commands));
    return commands;
}

}  // namespace weft::ctl
