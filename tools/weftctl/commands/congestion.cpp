// weftctl cc and congestion.
#include "api/congestion.hpp"

#include "base/text.hpp"
#include "cc/query.hpp"
#include "weftctl/commands/families.hpp"
#include "weftctl/format.hpp"
#include "weftctl/table.hpp"

namespace weft::ctl {
namespace {

// An attribute's fields differ with the operation, so they are shown whatever they are.
std::string as_attribute_field(const JsonValue& value) {
    if (value.is<bool>()) return value.is_true() ? "yes" : "no";
    if (value.is<Count>()) return as_text(value.count());
    if (api::Port port; value.is<JsonValue::Fields>() && read_json(value, port)) return as_text(port.name);
    if (!value.is<JsonValue::Items>()) return as_text(value.text());
    const std::vector<std::string> ranges = as_ranges(api::list_of(value.items(), &JsonValue::count));
    return ranges.empty() ? "none" : fmt::to_string(fmt::join(ranges, ", "));
}

std::string entry_table(std::span<const JsonValue> entries) {
    std::vector<std::string> headings;
    for (const auto& [name, value] : entries.front().fields()) {
        std::ranges::transform(name, std::back_inserter(headings.emplace_back()), [](char letter) {
            return letter == '_' ? ' ' : static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
        });
    }
    std::vector<Column> columns;
    for (const auto& [name, value] : entries.front().fields())
        columns.push_back({headings[columns.size()], value.is<std::uint64_t>() ? Align::right : Align::left});
    Table table{columns};
    for (const JsonValue& entry : entries) {
        std::vector<std::string> cells;
        for (const auto& [name, value] : entry.fields()) cells.push_back(as_attribute_field(value));
        table.add(std::move(cells));
    }
    return table.text();
}

std::string show_congestion_attribute(const api::CongestionAttribute& reply) {
    Table facts = Table::of_facts();
    for (const auto& [name, value] : reply.fields.fields()) {
        if (name != "entries")
            facts.add({name, value.is_null() ? "(the one in secrets.yaml)" : as_attribute_field(value)});
    }
    std::string text =
        fmt::format("{} of {}\n{}", as_text(reply.operation), as_port(reply.port), facts.text());
    const JsonValue& entries = reply.fields["entries"];
    if (!entries.is_null())
        text += '\n' + (entries.items().empty() ? "No entries.\n" : entry_table(entries.items()));
    return text;
}

std::string show_marked_flows(const api::MarkedFlowList& reply) {
    const std::vector<api::MarkedFlow>& flows = reply.flows;
    if (flows.empty()) return fmt::format("No marked flows in the last {}.\n", as_span(reply.kept_seconds));
    Table table{{{"CONGESTED LINK"},
                 {"FROM"},
                 {"TO"},
                 {"SL", Align::right},
                 {"SAMPLES", Align::right},
                 {"LAST SEEN"},
                 {"SLOWED"}}};
    std::string last_link;
    for (const api::MarkedFlow& flow : flows) {
        const std::string link = fmt::format("{} > {}", as_text(flow.link.from.name),
                                             as_text(api::if_any(flow.link.to, &api::Port::name)));
        table.add({std::exchange(last_link, link) == link ? "" : link, as_text(flow.source.name),
                   as_text(flow.destination.name), as_text(flow.service_level), as_count(flow.samples),
                   as_time(flow.last_seen),
                   flow.slowed_queue_pair ? "QP " + as_text(flow.slowed_queue_pair) : "-"});
    }
    if (reply.total <= flows.size()) return table.text();
    return fmt::format("{}\nThese are {} of {}; see --limit.\n", table.text(), flows.size(),
                       as_count(reply.total));
}

std::string_view operations_help() {
    static const std::string text = [] {
        std::string lines = "The operations are ibccquery's, in any letter case:\n";
        for (const auto& [name, alias] : cc::operation_names) lines += fmt::format("  {}  {}\n", alias, name);
        return lines +
               "\nExamples:\n  weftctl cc CL leaf01\n  weftctl cc SP leaf01 7\n  weftctl cc CS gpu001";
    }();
    return text;
}

Outcome read_attribute(const Invocation& invocation, const Send& send) {
    const Result<cc::Operation> operation =
        cc::parse_operation(api::spelling_of(invocation.arguments.front().second));
    if (!operation) return failure(ExitStatus::usage, "usage", operation.error().message, invocation.json);
    const CallRoute<api::GetCongestionAttribute> route{show_congestion_attribute};
    return route(invocation, send);
}

}  // namespace

Commands congestion_commands() {
    return {
        {.name = "congestion",
         .summary = "List the flows that congested links have marked",
         .details =
             "It needs congestion_control.enabled. A switch logs only its last marks, so the\n"
             "counts are samples. SLOWED is the source's queue pair, if its own log shows it.\n\n"
             "Examples:\n  weftctl congestion\n  weftctl congestion leaf01:7\n  weftctl congestion gpu001",
         .arguments = {{.name = "PORT", .help = "Only this link, switch or host"}, limit_argument()},
         .action = CallRoute<api::ListMarkedFlows>{show_marked_flows}},
        {.name = "cc",
         .summary = "Read congestion control from a device, as ibccquery does",
         .details = operations_help(),
         .arguments = {{.name = "OP", .help = "What to read", .required = true},
                       {.name = "PORT", .help = "A switch, or a host's port", .required = true},
                       {.name = "PORTNUM",
                        .help = "For SP: one port of the switch; by default all",
                        .type = Argument::Type::count},
                       {.name = "--cc-key",
                        .help = "The device's CC_Key; by default the daemon's",
                        .value_name = "KEY"}},
         .action = read_attribute},
    };
}

}  // namespace weft::ctl
