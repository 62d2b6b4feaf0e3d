// A bug report as one text, without secrets.
#include "base/text.hpp"

#include <algorithm>

#include "base/file.hpp"
#include "config/yaml.hpp"
#include "weftctl/bug_report/sections.hpp"

namespace weft::ctl {
namespace {

// Striking a shorter one, such as the well-known key 1, would spoil GUIDs and counts, and so give it away.
constexpr std::size_t shortest_struck_text = 8;

// In lower case, and a key in both bases. The file is read whatever its mode, and whatever names it holds.
std::vector<std::string> spellings_of_secrets(const config::Sources& sources) {
    const std::optional<std::filesystem::path> file = sources.find_secrets_file();
    const std::string text = file ? read_text_file(*file, config::yaml::most_bytes).value_or("") : "";
    const Result<config::yaml::ValuePtr> root = config::yaml::parse(text, "", config::yaml::Contents::secret);
    std::vector<std::string> spellings;
    if (!root) return spellings;
    for (const config::yaml::Field& field : (*root)->fields) {
        const std::optional<std::uint64_t> key = parse_unsigned(field.value->text);
        spellings.push_back(key ? fmt::format("{:x}", *key) : to_lower(field.value->text));
        if (key) spellings.push_back(std::to_string(*key));
    }
    std::erase_if(spellings,
                  [](const std::string& spelling) { return spelling.size() < shortest_struck_text; });
    return spellings;
}

void strike(std::string& text, const std::vector<std::string>& spellings) {
    const std::string lower = to_lower(text);
    for (const std::string& spelling : spellings) {
        for (std::size_t at = lower.find(spelling); at != std::string::npos;
             at = lower.find(spelling, at + 1))
            text.replace(at, spelling.size(), spelling.size(), '*');
    }
}

}  // namespace

std::string report_text(const ReportSections& sections, const config::Sources& sources) {
    const std::vector<std::string> spellings = spellings_of_secrets(sources);
    std::string report;
    for (const ReportSection& section : sections) {
        std::string text = section.text ? *section.text : "Missing: " + section.text.error().message;
        strike(text, spellings);
        report += fmt::format("==== {} ====\n", section.title);
        for (const std::string_view line : split(trim(text), '\n')) report += printable(line) + '\n';
        report += '\n';
    }
    return report;
}

}  // namespace weft::ctl
