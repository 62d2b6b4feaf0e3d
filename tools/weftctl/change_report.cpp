#include "weftctl/change_report.hpp"

#include <array>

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

std::string key_changes(std::span<const JsonValue> ports) {
    if (ports.empty()) return "";
    constexpr std::array<std::pair<const char*, const char*>, 3> verbs{
        {{"lost", "loses"}, {"gained", "gains"}, {"moved", "moves"}}};
    Table table{{{"PORT"}, {"GUID"}, {"CHANGE"}, {"PARTITION"}, {"PKEY"}, {"AS"}}};
    for (const JsonValue& port : ports) {
        for (const auto& [field, verb] : verbs) {
            for (const JsonValue& key : port[field].items()) {
                table.add({as_text(port["name"]), as_text(port["guid"]), verb, as_text(key["partition"]),
                           as_text(key["pkey"]), as_text(key["membership"])});
            }
        }
    }
    return table.text() + '\n';
}

std::string cautions(const JsonValue& outcome) {
    Table lines = Table::of_facts();
    std::vector<std::string> pending;
    for (const JsonValue& member : outcome["pending"].items()) pending.push_back(as_text(member));
    lines.add_list("Pending:", pending);
    if (!pending.empty()) lines.add({"", "(down or unknown; they get the change when they appear)"});
    for (const JsonValue& note : outcome["notes"].items()) lines.add({"Note:", as_text(note)});
    return lines.text();
}

std::string show_change(const JsonValue& outcome) {
    return fmt::format("{}{}: {}.\n{}\n{}", key_changes(outcome["ports"].items()),
                       outcome["dry_run"].is_true() ? "Dry run" : "Done", as_text(outcome["summary"]),
                       effect_line(outcome), cautions(outcome));
}

std::function<Outcome(Invocation, const Send&)> confirmable_change(std::string_view pattern) {
    return [pattern](Invocation invocation, const Send& send) {
        if (invocation.take("yes")) invocation.arguments.emplace_back("confirm", true);
        return change_route("POST", pattern)(invocation, send);
    };
}

CallRoute change_route(std::string_view method, std::string_view pattern) {
    return {.method = method, .pattern = pattern, .show = show_change, .patience = patience_for_changes};
}

}  // namespace weft::ctl
