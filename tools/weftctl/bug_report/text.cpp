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

// From a file that cannot be parsed, every word may be one.
std::vector<std::string> values_in(const std::string& text) {
    std::vector<std::string> values;
    if (const auto root = config::yaml::parse(text, "", config::yaml::Contents::secret)) {
        for (const config::yaml::Field& field : (*root)->fields) values.push_back(field.value->text);
        if (!values.empty()) return values;
    }
    std::string words = text;
    std::ranges::replace_if(
        words,
        [](char letter) {
            return std::string_view{"\t\r\n\"':,{}[]"}.find(letter) != std::string_view::npos;
        },
        ' ');
    for (const std::string_view word : split(words, ' ')) values.emplace_back(word);
    return values;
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

Result<std::vector<std::string>> spellings_of_secrets(const config::Sources& sources) {
    std::vector<std::string> spellings;
    const std::optional<std::filesystem::path> file = sources.find_secrets_file();
    if (!file) return spellings;
    for (const std::string& value : values_in(WEFT_TRY(read_text_file(*file, config::yaml::most_bytes)))) {
        const std::optional<std::uint64_t> key = parse_unsigned(value);
        spellings.push_back(key ? fmt::format("{:x}", *key) : to_lower(value));
        if (key) spellings.push_back(std::to_string(*key));
    }
    std::erase_if(spellings,
                  [](const std::string& spelling) { return spelling.size() < shortest_struck_text; });
    return spellings;
}

std::string report_text(const ReportSections& sections, const std::vector<std::string>& spellings) {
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
