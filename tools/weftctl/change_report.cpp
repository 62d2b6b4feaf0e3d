#include "weftctl/change_report.hpp"

#include <map>

#include "config/host_folding.hpp"
#include "weftctl/format.hpp"
#include "weftctl/table.hpp"

namespace weft::ctl {
namespace {

std::string effect_line(const JsonValue& outcome) {
    const bool is_none = outcome["ports"].items().empty();
    const std::string ports = as_counted(outcome["ports_changed"], "port");
    if (outcome["dry_run"].is_true()) {
        return is_none ? "No port's keys would change. Nothing was written."
                       : fmt::format("The keys of {} would change. Nothing was written.", ports);
    }
    if (!outcome["written"].is_true()) return "Nothing was written.";
    const std::string revision = fmt::format("Revision {}.", outcome["revision"].count());
    return is_none ? "No port's keys changed. " + revision
                   : fmt::format("The hardware has it: the keys of {} changed. {}", ports, revision);
}

}  // namespace

std::vector<std::string> host_list_lines(const JsonValue& group) {
    constexpr std::size_t most_guids = 4;
    constexpr std::size_t width = 48;
    std::vector<std::string> words;
    for (const JsonValue& hosts : group["hosts"].items()) words.push_back(as_text(hosts));
    const std::span<const JsonValue> nameless = group["nameless"].items();
    if (nameless.size() > most_guids) words.push_back(fmt::format("{} ports with no name", nameless.size()));
    for (const JsonValue& guid : nameless.first(nameless.size() > most_guids ? 0 : nameless.size()))
        words.push_back(as_text(guid));
    return as_lines(words, width);
}

std::string key_changes(const JsonValue& outcome) {
    if (outcome["groups"].items().empty()) return "";
    const std::map<std::string_view, std::string> verbs{
        {"lost", "loses"}, {"gained", "gains"}, {"moved", "moves"}};
    Table table{{{"CHANGE"}, {"PARTITION"}, {"PKEY"}, {"AS"}, {"PORTS", Align::right}, {"HOSTS"}}};
    for (const JsonValue& group : outcome["groups"].items()) {
        const auto verb = verbs.find(group["change"].text());
        std::vector<std::string> row{verb != verbs.end() ? verb->second : as_text(group["change"]),
                                     as_text(group["partition"]), as_text(group["pkey"]),
                                     as_text(group["membership"]), as_count(group["port_count"])};
        for (std::string& line : host_list_lines(group)) {
            row.push_back(std::move(line));
            table.add(std::exchange(row, std::vector<std::string>(row.size() - 1)));
        }
    }
    return table.text() + '\n';
}

std::string cautions(const JsonValue& outcome) {
    Table lines = Table::of_facts();
    std::string remedy;
    for (const JsonValue& card : outcome["left_out"].items()) {
        if (!remedy.empty() && remedy != card["remedy"].text()) lines.add({"", remedy});
        remedy = card["remedy"].text();
        lines.add({"Left out:", fmt::format("{} ({}): {}", as_text(card["name"]), as_text(card["guid"]),
                                            as_text(card["reason"]))});
    }
    if (!remedy.empty()) lines.add({"", remedy});
    std::vector<std::string> pending;
    for (const JsonValue& member : outcome["pending"].items()) pending.push_back(as_text(member));
    lines.add_list("Pending:", config::fold_words(pending));
    if (!pending.empty()) lines.add({"", "(down or unknown; they get the change when they appear)"});
    for (const JsonValue& note : outcome["notes"].items()) lines.add({"Note:", as_text(note)});
    return lines.text();
}

std::string show_change(const JsonValue& outcome) {
    const char* done = outcome["left_out"].items().empty() ? "Done" : "INCOMPLETE";
    return fmt::format("{}{}: {}.\n{}\n{}", key_changes(outcome),
                       outcome["dry_run"].is_true() ? "Dry run" : done, as_text(outcome["summary"]),
                       effect_line(outcome), cautions(outcome));
}

std::function<Outcome(Invocation, const Send&)> confirmable_change(std::string_view pattern) {
    return [pattern](Invocation invocation, const Send& send) {
        if (invocation.take("yes")) invocation.arguments.emplace_back("confirm", true);
        return change_route("POST", pattern)(invocation, send);
    };
}

CallRoute change_route(std::string_view method, std::string_view pattern) {
    return {.method = method,
            .pattern = pattern,
            .show = show_change,
            .verdict = "complete",
            .patience = patience_for_changes};
}

}  // namespace weft::ctl
