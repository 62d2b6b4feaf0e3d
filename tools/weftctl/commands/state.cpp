// weftctl enrol, backup, restore and capture, which take something private out of the daemon or give it back.
#include <iomanip>
#include <iostream>

#include "api/manager.hpp"
#include "base/file.hpp"
#include "base/text.hpp"
#include "config/usual_places.hpp"
#include "mad/recorder.hpp"
#include "migration/restore.hpp"
#include "weftctl/change_report.hpp"
#include "weftctl/commands/families.hpp"
#include "weftctl/folders.hpp"
#include "weftctl/format.hpp"

namespace weft::ctl {
namespace {

constexpr int longest_token = 256;

std::string show_enrolment(const api::Enrolment& reply) {
    if (reply.token) return as_text(reply.token) + '\n';
    if (reply.peers.value_or(0) > 0) return "Enrolled. weftctl status says when this manager is in step.\n";
    return "The secret is stored, but no other manager that is running has it.\n";
}

Outcome enrol(Invocation invocation, const Send& send) {
    if (const std::optional<api::Value> given = invocation.take("token")) {
        std::string token = std::get<std::string>(*given);
        if (token == "-") std::cin >> std::setw(longest_token) >> token;
        invocation.arguments.emplace_back("token", token);
    }
    return CallRoute<api::Enrol>{.show = show_enrolment, .patience = patience_for_changes}(invocation, send);
}

Outcome report(const Invocation& invocation, const api::Json& fields, const std::string& sentence) {
    return {.out = (invocation.json ? fields.text() : sentence) + '\n'};
}

Outcome back_up(Invocation invocation, const Send& send) {
    const std::filesystem::path file = take_path(invocation, "file").value();
    const CallRoute<api::BackUp> route{.patience = patience_for_changes};
    const auto answer = route.fetch(invocation, send);
    if (!answer) return answer.error();
    if (const Result<> written = write_private_file(file, answer->body); !written)
        return failure(written.error(), invocation.json);
    return report(invocation, api::Json::object({{"file", file.native()}, {"bytes", answer->body.size()}}),
                  fmt::format("Wrote {}. Keep it private, since it can hold the secret.", file.native()));
}

Outcome restore(Invocation invocation, const Send& /*send*/) {
    const std::filesystem::path folder =
        take_path(invocation, "state_dir").value_or(config::usual_state_folder);
    const Result<migration::Restored> restored =
        migration::restore(take_path(invocation, "file").value(), folder);
    if (!restored) return failure(restored.error(), invocation.json);
    const std::string tokens =
        restored->tokens.empty()
            ? ""
            : fmt::format(" It has the tokens {}; revoke again any that should have ended.",
                          listed(restored->tokens));
    return report(invocation,
                  api::Json::object({{"state_dir", folder.native()},
                                     {"revision", restored->revision},
                                     {"tokens", api::Json::array(restored->tokens)}}),
                  fmt::format("Restored revision {} of the policy to {}. Start weftd.{}", restored->revision,
                              folder.native(), tokens));
}

Outcome capture(Invocation invocation, const Send& send) {
    const std::filesystem::path file = take_path(invocation, "file").value();
    const CallRoute<api::Capture> route{.patience = mad::Recorder::longest_capture + 30s};
    const auto answer = route.fetch(invocation, send);
    if (!answer) return answer.error();
    if (const Result<> written = write_private_file(file, answer->body); !written)
        return failure(written.error(), invocation.json);
    const std::size_t packets = mad::PcapFile::packets_in(answer->body.size());
    const bool is_full = mad::PcapFile::is_full(answer->body.size());
    return report(invocation,
                  api::Json::object({{"file", file.native()}, {"packets", packets}, {"full", is_full}}),
                  fmt::format("Wrote {} to {}.{}", counted(packets, "MAD"), file.native(),
                              is_full ? " It is full, so later ones are missing." : ""));
}

}  // namespace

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

}  // namespace weft::ctl
