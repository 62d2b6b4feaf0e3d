// What a bug report holds. No file of Weft's is copied as it is, so nothing that someone pasted into a
// comment gets in. A part that cannot be had says why, and the rest is gathered all the same.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "config/sources.hpp"
#include "weftctl/client.hpp"

namespace weft::ctl {

struct ReportSection {
    std::string title;
    Result<std::string> text;
};

using ReportSections = std::vector<ReportSection>;

ReportSections machine_sections(const std::filesystem::path& state_folder);
ReportSections configuration_sections(const config::Sources& sources);
ReportSections daemon_sections(const Daemon& daemon, const Send& send);
// From the journal, unless there is a file that the daemon's log went to.
ReportSections log_sections(const std::optional<std::filesystem::path>& log_file);

// In lower case, and a key in both bases. The file is read whatever its mode, and whatever names it holds.
Result<std::vector<std::string>> spellings_of_secrets(const config::Sources& sources);
// One text, from which those spellings are struck, should any have got into a log or a name.
std::string report_text(const ReportSections& sections, const std::vector<std::string>& spellings);

}  // namespace weft::ctl
