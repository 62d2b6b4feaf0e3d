// weftctl cables.
#include <span>

#include "api/health.hpp"
#include "base/text.hpp"
#include "weftctl/commands/families.hpp"
#include "weftctl/format.hpp"
#include "weftctl/table.hpp"

namespace weft::ctl {
namespace {

std::string as_rate(std::optional<double> errors_per_bit) {
    if (!errors_per_bit) return "-";
    return *errors_per_bit == 0 ? "0" : fmt::format("{:.0e}", *errors_per_bit);
}

std::string as_measure(std::optional<double> value, std::string_view unit) {
    return value ? fmt::format("{:.1f} {}", *value, unit) : "-";
}

std::string as_health(const api::Cable& cable) {
    if (!cable.to) return "no link";
    const std::string health = as_text(cable.health);
    if (cable.state != "in_use") return fmt::format("{}, {}", health, as_text(cable.state));
    return health == "bad" ? "bad, in use" : health;
}

api::CableEnd far_end_of(const api::Cable& cable) {
    return cable.to.value_or(api::CableEnd{});
}

api::Module module_of(const api::CableEnd& end) {
    return end.module.value_or(api::Module{});
}

api::PhyStatistics phy_of(const api::CableEnd& end) {
    return end.phy.value_or(api::PhyStatistics{});
}

std::string cable_table(const api::CableList& reply) {
    Table table{{{"FROM"},
                 {"TO"},
                 {"HEALTH"},
                 {"SHORT", Align::right},
                 {"LONG", Align::right},
                 {"RAW", Align::right},
                 {"SERIAL"}}};
    for (const auto& cable : reply.cables) {
        table.add({as_text(cable.from.name), as_text(far_end_of(cable).name), as_health(cable),
                   as_rate(cable.short_error_rate), as_rate(cable.long_error_rate),
                   as_rate(std::max(phy_of(cable.from).raw_ber, phy_of(far_end_of(cable)).raw_ber)),
                   as_text(module_of(cable.from).serial)});
    }
    return fmt::format("{}\n{} of {}: {} bad, {} suspect. weftctl cables PORT says more.\n", table.text(),
                       reply.cables.size(), as_counted(reply.total, "cable"), as_count(reply.bad),
                       as_count(reply.suspect));
}

std::string end_table(const api::Cable& cable) {
    using End = const api::CableEnd&;
    const api::CableEnd to = far_end_of(cable);
    const std::string from_name = as_text(cable.from.name);
    const std::string to_name = as_text(to.name);
    Table table{{{"END"}, {from_name}, {to_name}}};
    const auto add = [&](std::string label, std::string (*cell)(End)) {
        table.add({std::move(label), cell(cable.from), cell(to)});
    };
    add("Firmware", [](End end) { return as_text(end.firmware); });
    add("Vendor", [](End end) { return as_text(module_of(end).vendor); });
    add("Part", [](End end) { return as_text(module_of(end).part); });
    add("Serial", [](End end) { return as_text(module_of(end).serial); });
    add("Temperature", [](End end) { return as_measure(module_of(end).celsius, "C"); });
    add("Light received", [](End end) { return as_measure(module_of(end).received_dbm, "dBm"); });
    add("Light sent", [](End end) { return as_measure(module_of(end).sent_dbm, "dBm"); });
    add("Raw BER", [](End end) { return as_rate(phy_of(end).raw_ber); });
    add("Effective BER", [](End end) { return as_rate(phy_of(end).effective_ber); });
    add("Symbol BER", [](End end) { return as_rate(phy_of(end).symbol_ber); });
    add("FEC corrected", [](End end) { return as_count(api::if_any(end.fec, &api::FecCounts::corrected)); });
    add("FEC uncorrectable",
        [](End end) { return as_count(api::if_any(end.fec, &api::FecCounts::uncorrectable)); });
    add("Last went down", [](End end) { return as_text(end.last_down_reason); });
    return table.text();
}

std::string cable_page(const api::Cable& cable) {
    Table facts = Table::of_facts();
    facts.add({"Cable", as_text(cable.from.name) + (cable.to ? " - " + as_text(cable.to->name) : "") +
                            (cable.rate ? ", at " + as_text(cable.rate) : "")});
    facts.add({"Health", as_health(cable)});
    if (cable.reason) facts.add({"Why", as_text(cable.reason)});
    if (cable.drain_prevented_by) facts.add({"Not drained", as_text(cable.drain_prevented_by)});
    if (cable.clean_period_seconds)
        facts.add({"Clean for", fmt::format("{} of {}", as_span(cable.clean_seconds),
                                            as_span(cable.clean_period_seconds))});
    facts.add({"Errors a bit", fmt::format("{} in the short window, {} in the long",
                                           as_rate(cable.short_error_rate), as_rate(cable.long_error_rate))});
    facts.add(
        {"Retrained", fmt::format("{}, {} in a day", as_counted(cable.recoveries, "recovery", "recoveries"),
                                  as_counted(cable.flaps, "flap"))});
    std::string text = facts.text() + (cable.state == "removed" ? "" : '\n' + end_table(cable));
    if (!cable.history.empty()) text += '\n';
    for (const auto& note : cable.history)
        text += fmt::format("{}  {}\n", as_time(note.time), as_text(note.message));
    return text;
}

std::string show_cables(const api::CableList& reply) {
    const auto& cables = reply.cables;
    if (cables.empty()) return "No cable to list.\n";
    return reply.total == 1 ? cable_page(cables.front()) : cable_table(reply);
}

}  // namespace

Commands cable_commands() {
    using enum Argument::Type;
    return {
        {.name = "cables",
         .summary = "List the cables, worst first, or show one with its past",
         .details = "SHORT and LONG are the BER, over the last six readings and the last two\n"
                    "hours. RAW is the rate before FEC, as NVIDIA devices state it.\n\n"
                    "Examples:\n  weftctl cables\n  weftctl cables leaf01:33\n  weftctl cables MT2243FT01234",
         .arguments = {{.name = "CABLE", .help = "Either end, a switch, a host, or a serial number"},
                       {.name = "--limit",
                        .help = "The most to list; 20 by default",
                        .value_name = "N",
                        .type = count},
                       {.name = "--offset", .help = "Rows to pass over", .value_name = "N", .type = count}},
         .action = CallRoute<api::ListCables>{show_cables}},
    };
}

}  // namespace weft::ctl
