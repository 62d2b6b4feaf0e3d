// weftctl nodes and links.
#include "weftctl/commands/families.hpp"
#include "weftctl/format.hpp"
#include "weftctl/link_table.hpp"

namespace weft::ctl {
namespace {

// Of all the node's end ports, each once.
std::string keys_of(const JsonValue& node) {
    constexpr std::size_t most_shown = 3;
    std::vector<std::string_view> keys;
    for (const JsonValue& port : node["end_ports"].items()) {
        for (const JsonValue& key : port["pkeys"].items()) {
            if (std::ranges::count(keys, key.text()) == 0) keys.push_back(key.text());
        }
    }
    if (keys.size() > most_shown) return fmt::format("{},{},+{}", keys[0], keys[1], keys.size() - 2);
    return keys.empty() ? "-" : fmt::to_string(fmt::join(keys, ","));
}

std::string show_nodes(const JsonValue& reply) {
    if (reply["nodes"].items().empty()) return "No nodes to list. weftctl status says what has been found.\n";
    Table table{{{"NAME"}, {"TYPE"}, {"GUID"}, {"LID", Align::right}, {"UP", Align::right}, {"PKEYS"}}};
    for (const JsonValue& node : reply["nodes"].items()) {
        std::vector<std::string> lids;
        for (const JsonValue& port : node["end_ports"].items()) lids.push_back(as_lid(port["lid"]));
        table.add({as_text(node["name"]), as_text(node["type"]), as_text(node["guid"]),
                   fmt::to_string(fmt::join(lids, ",")),
                   fmt::format("{}/{}", node["ports_up"].count(), node["port_count"].count()),
                   keys_of(node)});
    }
    return table.text();
}

std::string show_links(const JsonValue& reply) {
    if (reply["links"].items().empty()) return "No link is up. weftctl status says what has been found.\n";
    LinkTable table{"FROM", "TO", {{"LINK"}, {"RATE", Align::right}, {"STATE"}}};
    for (const JsonValue& link : reply["links"].items()) {
        table.add(
            link,
            {as_text(link["rate"]), fmt::format("{:g} Gb/s", link["rate_bits_per_second"].number() / 1e9),
             as_text(link["state"]) + (link["hold"].is_null() ? "" : ", " + as_text(link["hold"]))});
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
                        .choices = {"host", "switch", "router"}}},
         .action = CallRoute{.method = "GET", .pattern = "/v1/nodes", .show = show_nodes}},
        {.name = "links",
         .summary = "List the links, with both ends and their rates",
         .details = "Examples:\n  weftctl links\n  weftctl links leaf01\n  weftctl links gpu001",
         .arguments = {{.name = "PORT", .help = "Only this port's link, or this switch's links"}},
         .action = CallRoute{.method = "GET", .pattern = "/v1/links", .show = show_links}},
    };
}

}  // namespace weft::ctl
