#include "weftctl/takeover_view.hpp"

#include "weftctl/change_report.hpp"
#include "weftctl/format.hpp"
#include "weftctl/table.hpp"

namespace weft::ctl {
namespace {

std::string as_lid_range(Lid lid, Count lmc) {
    if (lid == Lid{} || lmc == 0) return as_lid(lid);
    return fmt::format("{}-{}", lid, lid.value() + (1U << (lmc % 8)) - 1);
}

std::string lid_changes(std::span<const api::LidChange> changes) {
    if (changes.empty()) return "";
    Table table{{{"PORT"}, {"GUID"}, {"LID", Align::right}, {"NEW LID", Align::right}}};
    for (const auto& change : changes) {
        const auto& port = change.port;
        table.add({as_text(port.name), as_text(port.guid), as_lid_range(port.lid, change.lmc),
                   as_lid_range(change.new_lid, change.new_lmc)});
    }
    return table.text() + '\n';
}

std::string present_master(const api::Manager& master) {
    const std::string place = master.port ? as_port(*master.port) : as_text(master.guid);
    if (master.standing == "unlisted") return place + ", not in sm.managers";
    return fmt::format("{}, priority {}{}", place, master.priority, master.is_weft ? "" : ", not Weft");
}

std::string takeover_facts(const api::ChangeReport& reply) {
    const auto& takeover = reply.takeover.value();
    const auto some = [](Count count, std::string_view noun) {
        return count == 0 ? "none" : as_counted(count, noun);
    };
    Table facts = Table::of_facts();
    facts.add({"Master", takeover.master ? present_master(*takeover.master) : "none"});
    facts.add(
        {"Once started, Weft", takeover.state_at_start == "standby" ? "stands by" : "takes over at once"});
    facts.add({"LIDs to change", some(takeover.lids_changed, "port")});
    facts.add({"P_Keys to change", some(reply.ports_changed, "port")});
    facts.add({"Enforcement to set", some(takeover.switch_ports_changed, "switch port")});
    facts.add({"Routes to change", as_route_change(takeover.routes_changed)});
    facts.add({"Links to bring up", some(takeover.links_activated, "link")});
    facts.add({"Lane tables to change", some(takeover.lane_tables_changed, "port")});
    facts.add({"Groups to change", some(takeover.groups_changed, "multicast group")});
    facts.add({"Paths to change",
               fmt::format("{} of the {} compared",
                           takeover.paths_changed == 0 ? "none" : fmt::to_string(takeover.paths_changed),
                           takeover.paths_compared)});
    for (const auto& problem : takeover.problems) facts.add({"Problem", as_text(problem.message)});
    return facts.text();
}

std::string takeover_verdict(const api::Takeover& takeover) {
    const auto list = [](std::string text, std::span<const api::Problem> problems) {
        for (const auto& problem : problems) text += fmt::format("  - {}\n", as_text(problem.message));
        return problems.empty() ? "" : text;
    };
    std::string text = list("Hosts would notice a takeover:\n", takeover.disruptions);
    if (text.empty())
        text = fmt::format("No running host would notice a takeover{}.\n",
                           takeover.not_compared.empty() ? "" : " in what was compared");
    return text + list("Not compared, so hosts may notice a change there:\n", takeover.not_compared) +
           "Nothing was written.\n";
}

}  // namespace

std::string show_takeover(const api::ChangeReport& reply) {
    const auto& takeover = reply.takeover.value();
    return lid_changes(takeover.lids) + key_changes(reply) + takeover_facts(reply) + '\n' +
           takeover_verdict(takeover) + cautions(reply);
}

}  // namespace weft::ctl
