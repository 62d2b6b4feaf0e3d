#include "weftctl/takeover_view.hpp"

#include "weftctl/change_report.hpp"
#include "weftctl/format.hpp"
#include "weftctl/table.hpp"

namespace weft::ctl {
namespace {

std::string as_lid_range(const JsonValue& lid, const JsonValue& lmc) {
    if (lid.count() == 0 || lmc.count() == 0) return as_lid(lid);
    return fmt::format("{}-{}", lid.count(), lid.count() + (1U << (lmc.count() % 8)) - 1);
}

std::string lid_changes(std::span<const JsonValue> changes) {
    if (changes.empty()) return "";
    Table table{{{"PORT"}, {"GUID"}, {"LID", Align::right}, {"NEW LID", Align::right}}};
    for (const JsonValue& change : changes) {
        const JsonValue& port = change["port"];
        table.add({as_text(port["name"]), as_text(port["guid"]), as_lid_range(port["lid"], change["lmc"]),
                   as_lid_range(change["new_lid"], change["new_lmc"])});
    }
    return table.text() + '\n';
}

std::string present_master(const JsonValue& master) {
    if (master.is_null()) return "none";
    if (master["standing"].text() == "unlisted") return as_port(master["port"]) + ", not in sm.managers";
    return fmt::format("{}, priority {}{}", as_port(master["port"]), master["priority"].count(),
                       master["is_weft"].is_true() ? "" : ", not Weft");
}

std::string takeover_facts(const JsonValue& reply) {
    const JsonValue& takeover = reply["takeover"];
    const auto some = [](const JsonValue& count, std::string_view noun) {
        return count.count() == 0 ? "none" : as_counted(count, noun);
    };
    Table facts = Table::of_facts();
    facts.add({"Master", present_master(takeover["master"])});
    facts.add({"Once started, Weft",
               takeover["state_at_start"].text() == "standby" ? "stands by" : "takes over at once"});
    facts.add({"LIDs to change", some(takeover["lids_changed"], "port")});
    facts.add({"P_Keys to change", some(reply["ports_changed"], "port")});
    facts.add({"Enforcement to set", some(takeover["switch_ports_changed"], "switch port")});
    facts.add({"Routes to change", as_route_change(takeover["routes_changed"])});
    facts.add({"Links to bring up", some(takeover["links_activated"], "link")});
    for (const JsonValue& problem : takeover["problems"].items())
        facts.add({"Problem", as_text(problem["message"])});
    return facts.text();
}

std::string takeover_verdict(std::span<const JsonValue> disruptions) {
    if (disruptions.empty())
        return "No running host would notice a takeover. Multicast groups were not compared.\n"
               "Nothing was written.\n";
    std::string text = "Hosts would notice a takeover:\n";
    for (const JsonValue& disruption : disruptions)
        text += fmt::format("  - {}\n", as_text(disruption["message"]));
    return text + "Nothing was written.\n";
}

}  // namespace

std::string show_takeover(const JsonValue& reply) {
    const JsonValue& takeover = reply["takeover"];
    return lid_changes(takeover["lids"].items()) + key_changes(reply) + takeover_facts(reply) + '\n' +
           takeover_verdict(takeover["disruptions"].items()) + cautions(reply);
}

}  // namespace weft::ctl
