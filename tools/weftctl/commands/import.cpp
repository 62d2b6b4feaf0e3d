// weftctl import-opensm. It asks no daemon.
#include "base/text.hpp"
#include "migration/installation.hpp"
#include "weftctl/commands/families.hpp"
#include "weftctl/folders.hpp"
#include "weftctl/import_view.hpp"

namespace weft::ctl {
namespace {

Result<ImportReport> carry_out_import(Invocation& invocation) {
    const Folders folders = take_folders(invocation);
    const migration::Destination destination{folders.config, folders.state,
                                             invocation.take("force").has_value()};
    const migration::OpenSmFiles named{
        take_path(invocation, "file"), take_path(invocation, "partitions"), take_path(invocation, "guid2lid"),
        take_path(invocation, "node_name_map"), take_path(invocation, "qos_policy")};
    ImportReport report{.state_folder = folders.state, .dry_run = invocation.take("dry_run").has_value()};
    report.import = WEFT_TRY(migration::read_opensm(named));
    report.drafts = WEFT_TRY(draft_files(report.import, folders.config));
    std::vector<std::string>& notes = report.import.translation.notes;
    const std::size_t all_lids = report.lids = report.import.leases.size();
    if (report.dry_run) {
        if (const Result<> allowed = check_replacements(report.drafts, destination); !allowed)
            notes.push_back(allowed.error().message);
        return report;
    }
    report.lids = WEFT_TRY(install(report.drafts, report.import.leases, destination));
    if (report.lids < all_lids) {
        notes.push_back(fmt::format("Weft remembers {} differently; --force takes OpenSM's",
                                    counted(all_lids - report.lids, "LID")));
    }
    return report;
}

Outcome import_opensm(Invocation invocation, const Send& /*send*/) {
    const Result<ImportReport> report = carry_out_import(invocation);
    if (!report) return failure(report.error(), invocation.json);
    return {.out = invocation.json ? import_as_json(*report).text() + '\n' : import_as_text(*report)};
}

}  // namespace

Commands import_commands() {
    return {
        {.name = "import-opensm",
         .summary = "Write Weft's files from OpenSM's",
         .details = "It needs no daemon, and lists each option that is not at its default and has no\n"
                    "counterpart. If any file has an error, nothing is written.",
         .arguments = folder_arguments(
             {{.name = "FILE", .help = "opensm.conf; otherwise that in /etc/opensm\nor /etc/rdma"},
              {.name = "--partitions",
               .help = "Otherwise where opensm.conf says, or beside it",
               .value_name = "FILE"},
              {.name = "--node-name-map", .help = "Likewise", .value_name = "FILE"},
              {.name = "--qos-policy", .help = "Likewise", .value_name = "FILE"},
              {.name = "--guid2lid",
               .help = "Otherwise beside opensm.conf, or in\n/var/cache/opensm",
               .value_name = "FILE"},
              {.name = "--force",
               .help = "Replace files, and LIDs that Weft remembers",
               .type = Argument::Type::flag},
              dry_run_argument()}),
         .action = import_opensm},
    };
}

}  // namespace weft::ctl
