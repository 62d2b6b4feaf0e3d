#include "weftctl/import_view.hpp"

#include <array>
#include <ranges>

#include "base/text.hpp"
#include "weftctl/format.hpp"
#include "weftctl/table.hpp"

namespace weft::ctl {
namespace {

using migration::Draft;

// In the order of the enumerators.
constexpr std::array effect_names{"created", "unchanged", "replaced"};
constexpr std::array labels_of_done{"Wrote", "Kept", "Replaced"};
constexpr std::array labels_of_dry_run{"Would write", "Would keep", "Would replace"};

std::array<std::pair<std::string_view, std::optional<std::string>>, 5> files_read(
    const migration::OpenSmFiles& read) {
    return {{{"opensm_conf", read.conf},
             {"partitions", read.partitions},
             {"guid2lid", read.guid2lid},
             {"node_name_map", read.node_name_map},
             {"qos_policy", read.qos_policy}}};
}

std::string imported_files(const ImportReport& report) {
    Table table = Table::of_facts();
    for (const auto& [kind, file] : files_read(report.import.read)) {
        if (file) table.add({"Read", *file});
    }
    const auto& labels = report.dry_run ? labels_of_dry_run : labels_of_done;
    for (const Draft& draft : report.drafts)
        table.add({labels.at(static_cast<std::size_t>(draft.effect)), draft.file});
    if (report.lids > 0)
        table.add({labels.front(),
                   fmt::format("{} to {}", counted(report.lids, "LID"), report.state_folder.native())});
    return table.text();
}

std::string carried_settings(const migration::Translation& translation) {
    if (translation.settings.empty() && translation.secrets.empty()) return "";
    constexpr std::size_t longest_value = 40;
    Table table{{{"OPENSM"}, {"WEFT"}, {"VALUE"}}};
    for (const auto& [key, value, option] : translation.settings) {
        const bool is_cut = value.size() > longest_value && key != "names.map_file";
        table.add({std::string{option}, key, is_cut ? value.substr(0, longest_value) + "..." : value});
    }
    for (const std::string& name : std::views::keys(translation.secrets))
        table.add({name, name, "(in secrets.yaml)"});
    return '\n' + table.text();
}

// Options with the same advice stand together, above it.
std::string left_out_options(std::vector<migration::LeftOut> rest) {
    if (rest.empty()) return "\nNo option that differs from OpenSM's default was left out.\n";
    std::string text = "\nNot at OpenSM's default, and without a counterpart:\n";
    while (!rest.empty()) {
        const std::string advice = rest.front().advice;
        for (const migration::LeftOut& left : rest) {
            if (left.advice == advice)
                text += fmt::format("  {} {}\n", left.option, printable(left.value.value_or("(not shown)")));
        }
        text += fmt::format("      {}\n", printable(advice));
        std::erase_if(rest, [&](const migration::LeftOut& left) { return left.advice == advice; });
    }
    return text;
}

std::string unknown_options(const std::vector<std::string>& names) {
    if (names.empty()) return "";
    std::string text = "\nNot options of OpenSM 3.3, so their defaults are unknown. They were left out:\n";
    for (const std::string& line : as_lines(names, 76)) text += fmt::format("  {}\n", line);
    return text;
}

}  // namespace

std::string import_as_text(const ImportReport& report) {
    const migration::Translation& translation = report.import.translation;
    Table notes = Table::of_facts();
    for (const std::string& note : translation.notes) notes.add({"Note:", note});
    return imported_files(report) + carried_settings(translation) + left_out_options(translation.left_out) +
           unknown_options(report.import.unknown_options) +
           (translation.notes.empty() ? "" : '\n' + notes.text()) +
           (report.dry_run ? "\nDry run: nothing was written.\n"
                           : "\nNext: observe and plan, as in step 2 of from-opensm.md in Weft's manual.\n");
}

api::Json import_as_json(const ImportReport& report) {
    using api::Json;
    const migration::Translation& translation = report.import.translation;
    Json read = Json::object();
    for (const auto& [kind, file] : files_read(report.import.read)) read.add(kind, file);
    const auto describe_draft = [](const Draft& draft) {
        return Json::object({{"path", draft.file.native()},
                             {"change", effect_names.at(static_cast<std::size_t>(draft.effect))}});
    };
    const auto describe_carried = [](const migration::Carried& carried) {
        return Json::object({{"option", carried.option}, {"key", carried.key}, {"value", carried.value}});
    };
    const auto describe_left_out = [](const migration::LeftOut& left) {
        return Json::object({{"option", left.option}, {"value", left.value}, {"advice", left.advice}});
    };
    return Json::object({
        {"dry_run", report.dry_run},
        {"read", read},
        {"files", Json::array(report.drafts, describe_draft)},
        {"settings", Json::array(translation.settings, describe_carried)},
        {"secrets", Json::array(std::views::keys(translation.secrets))},
        {"partitions", report.import.policy ? report.import.policy->partitions.size() : 0},
        {"lids", report.lids},
        {"left_out", Json::array(translation.left_out, describe_left_out)},
        {"unknown_options", Json::array(report.import.unknown_options)},
        {"notes", Json::array(translation.notes)},
    });
}

}  // namespace weft::ctl
