// weftctl group.
#include "api/groups.hpp"

#include "weftctl/commands/families.hpp"
#include "weftctl/link_table.hpp"
#include "weftctl/scope.hpp"
#include "weftctl/statistics.hpp"

namespace weft::ctl {
namespace {

Action for_all_by_default(Action action) {
    return with_default(std::move(action), "group", std::string{"all"});
}

std::string show_groups(const api::GroupPage& reply) {
    Table table{with_summary({{"GROUP"}})};
    for (const api::Group& group : reply.groups)
        table.add(with_summary({as_text(group.name)}, group.summary));
    return show_page(reply.scope, reply.groups.size(), reply.total, "group", table.text());
}

std::string show_group(const api::GroupDetail& reply) {
    return show_scope(reply.scope) + '\n' +
           show_statistics(reply.entry.summary.statistics.value_or(api::Statistics{}));
}

std::string show_group_nodes(const api::NodePage& reply) {
    Table table{{{"NODE"}, {"TYPE"}, {"LID", Align::right}, {"GUID"}, {"PORTS"}}};
    for (const api::MemberNode& node : reply.nodes) {
        const auto numbers =
            api::list_of(node.ports, [](PortNumber number) { return Count{number.value()}; });
        table.add({as_text(node.name), as_text(node.type), as_lid(node.lid), as_text(node.guid),
                   fmt::to_string(fmt::join(as_ranges(numbers), ","))});
    }
    return show_page(reply.scope, reply.nodes.size(), reply.total, "node", table.text());
}

std::string show_group_links(const api::LinkPage& reply) {
    LinkTable table{"FROM", "TO", {{"LINK"}, {"MTU", Align::right}, {"READINGS"}}};
    for (const api::Link<api::ReadPort>& link : reply.links) {
        table.add(link,
                  {as_text(link.rate), as_text(link.mtu_bytes),
                   as_reading(link.from.reading) + ", " + (link.to ? as_reading(link.to->reading) : "-")});
    }
    return show_page(reply.scope, reply.links.size(), reply.total, "link", table.text());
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
         .action = with_statistics(CallRoute<api::ListGroups>{show_groups})},
        {.name = "group info",
         .summary = "Sum up a group's traffic and errors",
         .details = "A port is internal if the far end of its link is in the group too. Errors are\n"
                    "shown as counts of ports, by their score's share of the threshold.\n\n"
                    "Examples:\n  weftctl group info switches\n"
                    "  weftctl group info --hosts 'gpu[001-064]' --from 02:00 --to 03:00",
         .arguments = scope_arguments({group}),
         .action = for_all_by_default(CallRoute<api::GetGroup>{show_group})},
        {.name = "group ports",
         .summary = "List a group's ports",
         .arguments = paged_scope_arguments({group}),
         .action = for_all_by_default(CallRoute<api::ListGroupPorts>{show_member_ports})},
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
         .action = for_all_by_default(CallRoute<api::ListGroupNodes>{show_group_nodes})},
        {.name = "group links",
         .summary = "List the links that have an end in a group",
         .arguments = paged_scope_arguments(
             {group,
              {.name = "--port", .help = "Only this port's link, or this switch's", .value_name = "PORT"}}),
         .action = for_all_by_default(CallRoute<api::ListGroupLinks>{show_group_links})},
    };
}

}  // namespace weft::ctl
