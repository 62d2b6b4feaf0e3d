// weftctl bug-report. It works with no daemon too.
#include <cerrno>
#include <cstdio>

#include <fcntl.h>
#include <unistd.h>

#include "base/file.hpp"
#include "base/text.hpp"
#include "base/wall_time.hpp"
#include "config/usual_places.hpp"
#include "weftctl/bug_report/sections.hpp"
#include "weftctl/commands/families.hpp"
#include "weftctl/folders.hpp"
#include "weftctl/table.hpp"

namespace weft::ctl {
namespace {

std::string usual_report_name() {
    std::string time = format_utc_time(std::chrono::system_clock::now());
    std::erase_if(time, [](char letter) { return letter == '-' || letter == ':'; });
    return fmt::format("weft-report-{}Z.txt", time.substr(0, time.find('.')));
}

ReportSections gather_report(Invocation& invocation, const Send& send, const Folders& folders,
                             const config::Sources& sources) {
    ReportSections sections;
    for (const ReportSections& part :
         {machine_sections(folders.state), configuration_sections(sources),
          daemon_sections(invocation.daemon, send), log_sections(take_path(invocation, "log"))})
        sections.insert(sections.end(), part.begin(), part.end());
    return sections;
}

std::string describe_report(const std::filesystem::path& file, const ReportSections& sections,
                            bool was_searched, bool json) {
    std::vector<std::string> missing;
    for (const ReportSection& section : sections) {
        if (!section.text) missing.push_back(section.title);
    }
    if (json)
        return api::Json::object({{"path", file.native()}, {"missing", api::Json::array(missing)}}).text() +
               '\n';
    Table facts = Table::of_facts();
    facts.add({"Wrote", file});
    facts.add_list("Missing", missing);
    if (!was_searched)
        return facts.text() +
               "The secrets could not be read, so any that got into a log are not struck out.\n";
    return facts.text() + "It holds no secrets, but does hold host names, GUIDs and the policy.\n";
}

Outcome make_bug_report(Invocation invocation, const Send& send) {
    const std::filesystem::path path = take_path(invocation, "file").value_or(usual_report_name());
    const FileDescriptor file{::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)};
    if (!file) return failure(fail_with_errno(errno, path.native()).value(), invocation.json);

    const Folders folders = take_folders(invocation);
    const config::Sources sources{.default_folder = config::usual_config_folder,
                                  .instance_folder = folders.config};
    ReportSections sections = gather_report(invocation, send, folders, sources);
    const Result<std::vector<std::string>> secrets = spellings_of_secrets(sources);
    if (!secrets) sections.push_back({"search for secrets", fail(secrets.error())});
    const std::string text = report_text(sections, secrets.value_or(std::vector<std::string>{}));
    if (::dprintf(file.get(), "%s", text.c_str()) < 0) {
        const Error error = fail_with_errno(errno, path.native()).value();
        ::unlink(path.c_str());
        return failure(error, invocation.json);
    }
    return {.out = describe_report(path, sections, secrets.has_value(), invocation.json)};
}

}  // namespace

Commands bug_report_commands() {
    return {
        {.name = "bug-report",
         .summary = "Gather what a bug report needs into one file",
         .details = "Versions, adapters, settings, the policy, the fabric, events and the log, with\n"
                    "no secrets. It works while the daemon is down too, and sends nothing anywhere.",
         .arguments = folder_arguments(
             {{.name = "FILE",
               .help = "The file to make; it must not exist.\nOtherwise weft-report-TIME.txt"},
              {.name = "--log",
               .help = "The daemon's log, if it is not in the journal",
               .value_name = "FILE"}}),
         .action = make_bug_report},
    };
}

}  // namespace weft::ctl
