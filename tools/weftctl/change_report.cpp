#include "weftctl/change_report.hpp"

#include <map>

#include "config/host_folding.hpp"
#include "weftctl/format.hpp"
#include "weftctl/table.hpp"

namespace weft::ctl {
namespace {

std::string effect_line(const api::ChangeReport& outcome) {
    const bool is_none = outcome.ports.empty();
    const std::string ports = as_counted(outcome.ports_changed, "port");
    if (outcome.dry_run) {
        return is_none ? "No port's keys would change. Nothing was written."
                       : fmt::format("The keys of {} would change. Nothing was written.", ports);
    }
    if (!outcome.written) return "Nothing was written.";
    const std::string revision = fmt::format("Revision {}.", outcome.revision);
    return is_none ? "No port's keys changed. " + revision
                   : fmt::format("The hardware has it: the keys of {} changed. {}", ports, revision);
}

}  // namespace

std::vector<std::string> host_list_lines(const api::HostList& group) {
    constexpr std::size_t most_guids = 4;
    constexpr std::size_t width = 48;
    std::vector<std::string> words;
    for (const auto& hosts : group.hosts) words.push_back(as_text(hosts));
    const std::span nameless{group.nameless};
    if (nameless.size() > most_guids) words.push_back(fmt::format("{} ports with no name", nameless.size()));
    for (const auto& guid : nameless.first(nameless.size() > most_guids ? 0 : nameless.size()))
        words.push_back(as_text(guid));
    return as_lines(words, width);
}

std::string key_changes(const api::ChangeReport& outcome) {
    if (outcome.groups.empty()) return "";
    const std::map<std::string_view, std::string> verbs{
        {"lost", "loses"}, {"gained", "gains"}, {"moved", "moves"}};
    Table table{{{"CHANGE"}, {"PARTITION"}, {"PKEY"}, {"AS"}, {"PORTS", Align::right}, {"HOSTS"}}};
    for (const auto& group : outcome.groups) {
        const auto verb = verbs.find(group.change);
        std::vector<std::string> row{verb != verbs.end() ? verb->second : as_text(group.change),
                                     as_text(group.key.partition), as_text(group.key.pkey),
                                     as_text(group.key.membership), as_count(group.ports.port_count)};
        for (std::string& line : host_list_lines(group.ports)) {
            row.push_back(std::move(line));
            table.add(std::exchange(row, std::vector<std::string>(row.size() - 1)));
        }
    }
    return table.text() + '\n';
}

std::string cautions(const api::ChangeReport& outcome) {
    Table lines = Table::of_facts();
    std::string remedy;
    for (const auto& card : outcome.left_out) {
        if (!remedy.empty() && remedy != card.remedy) lines.add({"", remedy});
        remedy = card.remedy;
        lines.add({"Left out:",
                   fmt::format("{} ({}): {}", as_text(card.name), as_text(card.guid), as_text(card.reason))});
    }
    if (!remedy.empty()) lines.add({"", remedy});
    std::vector<std::string> pending;
    for (const auto& member : outcome.pending) pending.push_back(as_text(member));
    lines.add_list("Pending:", config::fold_words(pending));
    if (!pending.empty()) lines.add({"", "(down or unknown; they get the change when they appear)"});
    for (const auto& note : outcome.notes) lines.add({"Note:", as_text(note)});
    return lines.text();
}

std::string show_change(const api::ChangeReport& outcome) {
    const char* done = outcome.left_out.empty() ? "Done" : "INCOMPLETE";
    return fmt::format("{}{}: {}.\n{}\n{}", key_changes(outcome), outcome.dry_run ? "Dry run" : done,
                       as_text(outcome.summary), effect_line(outcome), cautions(outcome));
}

}  // namespace weft::ctl
