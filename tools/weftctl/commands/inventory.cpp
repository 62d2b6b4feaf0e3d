// weftctl nodes and links.
#include "api/topology.hpp"
#include "weftctl/commands/families.hpp"
#include "weftctl/format.hpp"
#include "weftctl/link_table.hpp"

namespace weft::ctl {
namespace {

// Of all the node's end ports, each once.
std::string keys_of(const api::NodeWithPorts& node) {
    constexpr std::size_t most_shown = 3;
    std::vector<PKey> keys;
    for (const auto& port : node.end_ports) {
        for (const auto& key : port.pkeys) {
            if (std::ranges::count(keys, key) == 0) keys.push_back(key);
        }
    }
    if (keys.size() > most_shown) return fmt::format("{},{},+{}", keys[0], keys[1], keys.size() - 2);
    return keys.empty() ? "-" : fmt::format("{}", fmt::join(keys, ","));
}

std::string show_nodes(const api::NodeList& reply) {
    if (reply.nodes.empty()) return "No nodes to list. weftctl status says what has been found.\n";
    Table table{{{"NAME"}, {"TYPE"}, {"GUID"}, {"LID", Align::right}, {"UP", Align::right}, {"PKEYS"}}};
    for (const auto& node : reply.nodes) {
        std::vector<std::string> lids;
        lids.reserve(node.end_ports.size());
        for (const auto& port : node.end_ports) lids.push_back(as_lid(port.lid));
        table.add({as_text(node.node.name), as_text(node.node.type), as_text(node.node.guid),
                   fmt::format("{}", fmt::join(lids, ",")),
                   fmt::format("{}/{}", node.ports_up, node.node.port_count), keys_of(node)});
    }
    return table.text();
}

std::string show_links(const api::LinkList& reply) {
    if (reply.links.empty()) return "No link is up. weftctl status says what has been found.\n";
    LinkTable table{"FROM", "TO", {{"LINK"}, {"RATE", Align::right}, {"STATE"}}};
    for (const auto& [link, hold] : reply.links) {
        table.add(link, {as_text(link.rate), as_gigabits(link.rate_bits_per_second),
                         as_text(link.state) + (hold ? ", " + as_text(hold) : "")});
    }
    return table.text();
}

}  // namespace

Commands inventory_commands() {
    return {
        {.name = "nodes",
         .summary = "List the switches, hosts and routers",
         .details = "GUID is the node's; --json also has those of its ports. UP counts the ports with\n"
                    "a link. A P_Key of 0x8000 or more means full membership.",
         .arguments = {{.name = "--type",
                        .help = "Only one type",
                        .value_name = "TYPE",
                        .choices = api::node_types()}},
         .action = CallRoute<api::ListNodes>{show_nodes}},
        {.name = "links",
         .summary = "List the links, with both ends and their rates",
         .details = "Examples:\n  weftctl links\n  weftctl links leaf01\n  weftctl links gpu001",
         .arguments = {{.name = "PORT", .help = "Only this port's link, or this switch's links"}},
         .action = CallRoute<api::ListLinks>{show_links}},
    };
}

}  // namespace weft::ctl
