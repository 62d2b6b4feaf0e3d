// weftctl vf.
#include "api/virtual_fabrics.hpp"

#include "weftctl/commands/families.hpp"
#include "weftctl/link_table.hpp"
#include "weftctl/scope.hpp"
#include "weftctl/statistics.hpp"

namespace weft::ctl {
namespace {

std::string show_tenants(const api::VirtualFabricPage& reply) {
    Table table{with_summary({{"NAME"}, {"PKEY"}, {"SL", Align::right}})};
    for (const api::VirtualFabric& tenant : reply.virtual_fabrics)
        table.add(with_summary({as_text(tenant.name), as_text(tenant.pkey), as_text(tenant.service_level)},
                               tenant.summary));
    return show_page(reply.scope, reply.virtual_fabrics.size(), reply.total, "virtual fabric", table.text());
}

std::string show_tenant(const api::VirtualFabricDetail& reply) {
    const api::VirtualFabric& tenant = reply.entry;
    const api::Statistics statistics = tenant.summary.statistics.value_or(api::Statistics{});
    Count samples = 0;
    Count whole = 0;
    for (const api::Traffic& traffic : {statistics.internal.send, statistics.external.send,
                                        statistics.external.receive.value_or(api::Traffic{})}) {
        samples += traffic.samples;
        whole += traffic.whole_port_samples;
    }
    std::string text = show_scope(reply.scope) +
                       fmt::format("P_Key {}, service level {}{}\n", tenant.pkey, tenant.service_level,
                                   tenant.shared_level ? ", which others share" : "");
    if (whole > 0)
        text += fmt::format("{} of {} rates are the whole port's, with other levels' traffic in them\n",
                            whole, samples);
    return text + '\n' + show_statistics(statistics);
}

std::string show_tenant_counters(const api::VirtualFabricCounters& reply) {
    const api::CounterValues& values = reply.values;
    Table facts = Table::of_facts();
    facts.add({"Port", as_port(reply.port)});
    facts.add({"Service level", as_text(reply.service_level)});
    facts.add({"Lane", reply.lane ? as_text(reply.lane) : "left to the hardware"});
    const auto add_sharers = [&](const char* label, const api::Strings& names) {
        if (names.empty()) return;
        facts.add({label, as_text(names.front()) +
                              (names.size() > 1 ? fmt::format(" and {} more", names.size() - 1) : "")});
    };
    add_sharers("Level shared with", reply.level_shared_with);
    add_sharers("Lane shared with", reply.lane_shared_with);
    facts.add({"Reading", as_reading(values.reading)});

    const char* const total = values.user ? "SINCE CLEAR" : "TOTAL";
    Table table{{{"COUNTER"},
                 {values.delta ? "DELTA" : total, Align::right},
                 {"RATE", Align::right},
                 {"COUNTED FOR"}}};
    for (const auto& [name, count] : values.counters) {
        const char* const part = name.ends_with("_bytes") ? "service level" : "lane";
        table.add({name, (std::ranges::count(values.saturated, name) > 0 ? ">= " : "") + as_count(count),
                   as_counter_rate(name, values.per_second.of(name)),
                   std::ranges::count(reply.whole_port, name) > 0 ? "whole port" : part});
    }
    return show_scope(reply.scope) + '\n' + facts.text() + '\n' + table.text();
}

}  // namespace

Commands virtual_fabric_commands() {
    const Argument tenant{.name = "VIRTUAL-FABRIC", .help = "A partition's name", .required = true};
    return {
        {.name = "vf", .summary = "Show the traffic and errors of virtual fabrics"},
        {.name = "vf list",
         .summary = "List the virtual fabrics, with their load",
         .details = "A virtual fabric is a partition with its service level (SL). Those on one level\n"
                    "cannot be told apart between switches, so there they count for none.",
         .arguments = paged_scope_arguments({whole_port_argument()}),
         .action = with_statistics(CallRoute<api::ListVirtualFabrics>{show_tenants})},
        {.name = "vf info",
         .summary = "Sum up a virtual fabric's traffic and errors",
         .details = "Packets and errors are always those of the whole port.",
         .arguments = scope_arguments({tenant, whole_port_argument()}),
         .action = CallRoute<api::GetVirtualFabric>{show_tenant}},
        {.name = "vf ports",
         .summary = "List a virtual fabric's ports",
         .arguments = paged_scope_arguments({tenant}),
         .action = CallRoute<api::ListVirtualFabricPorts>{show_member_ports}},
        {.name = "vf counters",
         .summary = "Show its share of one port's counters",
         .details = "Example:\n  weftctl vf counters tenant-a leaf01:17 --delta",
         .arguments = image_arguments(
             {tenant,
              {.name = "PORT", .help = "One of its ports", .required = true},
              {.name = "--user",
               .help = "What was counted since clear-counters",
               .type = Argument::Type::flag},
              {.name = "--delta", .help = "Deltas in place of totals", .type = Argument::Type::flag}}),
         .action = CallRoute<api::GetVirtualFabricCounters>{show_tenant_counters}},
    };
}

}  // namespace weft::ctl
