// weftctl counters.
#include "api/counters.hpp"

#include <array>

#include "base/text.hpp"
#include "weftctl/commands/families.hpp"
#include "weftctl/format.hpp"
#include "weftctl/table.hpp"

namespace weft::ctl {
namespace {

std::string explain_flag(const api::Word& flag) {
    constexpr std::array<std::pair<std::string_view, std::string_view>, 6> meanings{{
        {"stale", "the port was not read this time; these are its last known totals"},
        {"partly_stale", "the port was read for only a part of this time"},
        {"first_reading", "this is the port's first reading, so it has no deltas or rates"},
        {"saturated", "a counter marked >= is stuck at its top, so the true count is higher"},
        {"unexpected_clear", "the counters were cleared by someone else, or by a reboot"},
        {"clear_failed", "the port did not confirm that its narrow counters were cleared"},
    }};
    for (const auto& [name, meaning] : meanings) {
        if (name == flag) return std::string{meaning};
    }
    return as_text(flag);
}

std::string counter_facts(const api::PortCounters& reply) {
    Table facts = Table::of_facts();
    facts.add({"Port", as_port(reply.port)});
    if (reply.peer) {
        facts.add({"Link", fmt::format("{} to {}", as_text(reply.rate), as_port(*reply.peer))});
    }
    facts.add({"Image", as_image(reply.span)});
    if (reply.xmit_utilization_percent) {
        facts.add({"Load", fmt::format("{} sending, {} receiving", as_percent(reply.xmit_utilization_percent),
                                       as_percent(reply.rcv_utilization_percent))});
    }
    for (const auto& flag : reply.values.reading.flags) facts.add({"Note", explain_flag(flag)});
    return facts.text();
}

std::string show_counters(const api::PortCounters& reply) {
    const auto* total = reply.values.user ? "SINCE CLEARED" : "TOTAL";
    Table table{{{"COUNTER"}, {reply.values.delta ? "DELTA" : total, Align::right}, {"RATE", Align::right}}};
    for (const auto& [name, count] : reply.values.counters) {
        const bool is_saturated = std::ranges::count(reply.values.saturated, name) > 0;
        table.add({name, (is_saturated ? ">= " : "") + as_count(count),
                   as_counter_rate(name, reply.values.per_second.of(name))});
    }
    return counter_facts(reply) + '\n' + table.text();
}

std::string show_cleared(const api::ClearedCounters& reply) {
    return fmt::format("Cleared the user counters of {}.\n", counted(reply.ports, "port"));
}

}  // namespace

Commands counter_commands() {
    return {
        {.name = "counters",
         .summary = "Show one port's traffic and errors",
         .details = "A dash stands for a counter that the device lacks, or a rate that is not known.\n\n"
                    "Examples:\n  weftctl counters gpu001\n  weftctl counters leaf01:7 --delta --image -1",
         .arguments =
             image_arguments({{.name = "PORT",
                               .help = "A LID, a GUID or a node's name, then :N for\na switch's port",
                               .required = true},
                              {.name = "--delta",
                               .help = "What was counted within the image, not totals",
                               .type = Argument::Type::flag},
                              {.name = "--user",
                               .help = "What was counted since clear-counters, not totals",
                               .type = Argument::Type::flag}}),
         .action = CallRoute<api::GetCounters>{show_counters}},
        {.name = "clear-counters",
         .summary = "Set user counters back to zero",
         .details =
             "User counters are what `counters --user` shows. Totals, history and the\n"
             "hardware's counters stay as they are.\n\n"
             "Examples:\n  weftctl clear-counters leaf01:7 --only symbol_errors,rcv_errors\n"
             "  weftctl clear-counters leaf01\n  weftctl clear-counters --all --virtual-fabric tenant-a",
         .arguments =
             {{.name = "PORT", .help = "A port, or a switch for all its ports"},
              {.name = "--all", .help = "Every port", .type = Argument::Type::flag},
              {.name = "--only", .help = "Just these counters, with commas between", .value_name = "NAMES"},
              {.name = "--virtual-fabric", .help = "Those of this virtual fabric", .value_name = "NAME"}},
         .action = CallRoute<api::ClearCounters>{show_cleared}},
    };
}

}  // namespace weft::ctl
