// weftctl group and weftctl vf.
#include "weftctl/commands/families.hpp"
#include "weftctl/link_table.hpp"
#include "weftctl/scope.hpp"
#include "weftctl/statistics.hpp"

namespace weft::ctl {
namespace {

// Calls a route with an argument that the user may leave out, or cannot give.
struct CallWithDefault {
    CallRoute route;
    std::string name;
    admin::Arguments::Value value;

    Outcome operator()(Invocation invocation, const Send& send) const {
        const auto is_given = [&](const auto& argument) { return argument.first == name; };
        if (std::ranges::none_of(invocation.arguments, is_given))
            invocation.arguments.emplace_back(name, value);
        return route(invocation, send);
    }
};

using Show = std::string (*)(const JsonValue&);

Action call_for_list(std::string_view pattern, Show show) {
    return CallWithDefault{{.method = "GET", .pattern = pattern, .show = show}, "statistics", true};
}

Action call_for_group(std::string_view pattern, Show show) {
    return CallWithDefault{{.method = "GET", .pattern = pattern, .show = show}, "group", std::string{"all"}};
}

std::string show_groups(const JsonValue& reply) {
    Table table{with_summary({{"GROUP"}})};
    for (const JsonValue& group : reply["groups"].items())
        table.add(with_summary({as_text(group["name"])}, group));
    return show_page(reply, "groups", "group", table.text());
}

std::string show_group(const JsonValue& reply) {
    return show_scope(reply) + '\n' + show_statistics(reply["statistics"]);
}

// "0-8,17"
std::string as_port_ranges(std::span<const JsonValue> numbers) {
    std::vector<std::string> ranges;
    for (std::size_t first = 0, last = 0; first < numbers.size(); first = ++last) {
        while (last + 1 < numbers.size() && numbers[last + 1].count() == numbers[last].count() + 1) ++last;
        ranges.push_back(as_text(numbers[first]) + (last == first ? "" : '-' + as_text(numbers[last])));
    }
    return fmt::to_string(fmt::join(ranges, ","));
}

std::string show_group_nodes(const JsonValue& reply) {
    Table table{{{"NODE"}, {"TYPE"}, {"LID", Align::right}, {"GUID"}, {"PORTS"}}};
    for (const JsonValue& node : reply["nodes"].items()) {
        table.add({as_text(node["name"]), as_text(node["type"]), as_lid(node["lid"]), as_text(node["guid"]),
                   as_port_ranges(node["ports"].items())});
    }
    return show_page(reply, "nodes", "node", table.text());
}

std::string show_group_links(const JsonValue& reply) {
    LinkTable table{"FROM", "TO", {{"LINK"}, {"MTU", Align::right}, {"READINGS"}}};
    for (const JsonValue& link : reply["links"].items()) {
        table.add(link, {as_text(link["rate"]), as_text(link["mtu_bytes"]),
                         as_reading(link["from"]) + ", " + as_reading(link["to"])});
    }
    return show_page(reply, "links", "link", table.text());
}

std::string show_tenants(const JsonValue& reply) {
    Table table{with_summary({{"NAME"}, {"PKEY"}, {"SL", Align::right}})};
    for (const JsonValue& tenant : reply["virtual_fabrics"].items()) {
        table.add(with_summary(
            {as_text(tenant["name"]), as_text(tenant["pkey"]), as_text(tenant["service_level"])}, tenant));
    }
    return show_page(reply, "virtual_fabrics", "virtual fabric", table.text());
}

std::string show_tenant(const JsonValue& reply) {
    const JsonValue& statistics = reply["statistics"];
    std::uint64_t samples = 0;
    std::uint64_t whole = 0;
    for (const JsonValue* traffic : {&statistics["internal"]["send"], &statistics["external"]["send"],
                                     &statistics["external"]["receive"]}) {
        samples += (*traffic)["samples"].count();
        whole += (*traffic)["whole_port_samples"].count();
    }
    std::string text =
        show_scope(reply) + fmt::format("P_Key {}, service level {}{}\n", as_text(reply["pkey"]),
                                        as_text(reply["service_level"]),
                                        reply["shared_level"].is_true() ? ", which others share" : "");
    if (whole > 0)
        text += fmt::format("{} of {} rates are the whole port's, with other levels' traffic in them\n",
                            whole, samples);
    return text + '\n' + show_statistics(statistics);
}

std::string show_tenant_counters(const JsonValue& reply) {
    Table facts = Table::of_facts();
    facts.add({"Port", as_port(reply["port"])});
    facts.add({"Service level", as_text(reply["service_level"])});
    facts.add({"Lane", reply["lane"].is_null() ? "left to the hardware" : as_text(reply["lane"])});
    const auto add_sharers = [&](const char* label, std::span<const JsonValue> names) {
        if (names.empty()) return;
        facts.add({label, as_text(names.front()) +
                              (names.size() > 1 ? fmt::format(" and {} more", names.size() - 1) : "")});
    };
    add_sharers("Level shared with", reply["level_shared_with"].items());
    add_sharers("Lane shared with", reply["lane_shared_with"].items());
    facts.add({"Reading", as_reading(reply)});

    const char* const total = reply["user"].is_true() ? "SINCE CLEAR" : "TOTAL";
    Table table{{{"COUNTER"},
                 {reply["delta"].is_true() ? "DELTA" : total, Align::right},
                 {"RATE", Align::right},
                 {"COUNTED FOR"}}};
    for (const auto& counter : reply["counters"].fields()) {
        const auto is_in = [&](std::string_view list) {
            return std::ranges::count(reply[list].items(), counter.first, &JsonValue::text) > 0;
        };
        const JsonValue& rate = reply["per_second"][counter.first];
        const bool is_data = counter.first.ends_with("_bytes");
        const char* const part = is_data ? "service level" : "lane";
        table.add({counter.first, (is_in("saturated") ? ">= " : "") + as_count(counter.second),
                   is_data || rate.is_null() ? as_bit_rate(rate) : as_number(rate) + "/s",
                   is_in("whole_port") ? "whole port" : part});
    }
    return show_scope(reply) + '\n' + facts.text() + '\n' + table.text();
}

}  // namespace

Commands group_commands() {
    const Argument group{.name = "GROUP",
                         .help = "all (the default), hosts, switches, or one\nfrom weft.yaml"};
    return {
        {.name = "group", .summary = "Show the traffic and errors of groups of ports"},
        {.name = "group list",
         .summary = "List the groups, with their load",
         .details = "MEAN and PEAK are shares of the links' data rate.",
         .arguments = paged_scope_arguments(),
         .action = call_for_list("/v1/groups", show_groups)},
        {.name = "group info",
         .summary = "Sum up a group's traffic and errors",
         .details = "A port is internal if the far end of its link is in the group too. Errors are\n"
                    "shown as counts of ports, by their score's share of the threshold.\n\n"
                    "Examples:\n  weftctl group info switches\n"
                    "  weftctl group info --hosts 'gpu[001-064]' --from 02:00 --to 03:00",
         .arguments = scope_arguments({group}),
         .action = call_for_group("/v1/groups/{group}", show_group)},
        {.name = "group ports",
         .summary = "List a group's ports",
         .arguments = paged_scope_arguments({group}),
         .action = call_for_group("/v1/groups/{group}/ports", show_member_ports)},
        {.name = "group nodes",
         .summary = "List the nodes that have a port in a group",
         .arguments = paged_scope_arguments(
             {group,
              {.name = "--guid", .help = "Only the node with this GUID", .value_name = "GUID"},
              {.name = "--lid",
               .help = "Only the node with this LID",
               .value_name = "LID",
               .type = Argument::Type::count},
              {.name = "--name", .help = "Only the nodes with this name", .value_name = "NAME"}}),
         .action = call_for_group("/v1/groups/{group}/nodes", show_group_nodes)},
        {.name = "group links",
         .summary = "List the links that have an end in a group",
         .arguments = paged_scope_arguments(
             {group,
              {.name = "--port", .help = "Only this port's link, or this switch's", .value_name = "PORT"}}),
         .action = call_for_group("/v1/groups/{group}/links", show_group_links)},
    };
}

Commands virtual_fabric_commands() {
    const Argument tenant{.name = "VIRTUAL-FABRIC", .help = "A partition's name", .required = true};
    return {
        {.name = "vf", .summary = "Show the traffic and errors of virtual fabrics"},
        {.name = "vf list",
         .summary = "List the virtual fabrics, with their load",
         .details = "A virtual fabric is a partition with its service level (SL). Those on one level\n"
                    "cannot be told apart on the links that they share.",
         .arguments = paged_scope_arguments({whole_port_argument()}),
         .action = call_for_list("/v1/virtual-fabrics", show_tenants)},
        {.name = "vf info",
         .summary = "Sum up a virtual fabric's traffic and errors",
         .details = "Packets and errors are always those of the whole port.",
         .arguments = scope_arguments({tenant, whole_port_argument()}),
         .action =
             CallRoute{
                 .method = "GET", .pattern = "/v1/virtual-fabrics/{virtual_fabric}", .show = show_tenant}},
        {.name = "vf ports",
         .summary = "List a virtual fabric's ports",
         .arguments = paged_scope_arguments({tenant}),
         .action = CallRoute{.method = "GET",
                             .pattern = "/v1/virtual-fabrics/{virtual_fabric}/ports",
                             .show = show_member_ports}},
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
         .action = CallRoute{.method = "GET",
                             .pattern = "/v1/virtual-fabrics/{virtual_fabric}/counters",
                             .show = show_tenant_counters}},
    };
}

}  // namespace weft::ctl
