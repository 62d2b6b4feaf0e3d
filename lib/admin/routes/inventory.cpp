// Nodes and links, as the subnet manager last saw them.
#include <algorithm>

#include "admin/describe.hpp"
#include "admin/routes/families.hpp"
#include "fabric/names.hpp"
#include "fabric/packing.hpp"
#include "topology/order.hpp"

namespace weft::admin {
namespace {

using fabric::Fabric;
using fabric::NodeIndex;
using fabric::PortIndex;

Json describe_end_port(const fabric::Snapshot& snapshot, PortIndex index) {
    const fabric::Port& port = (*snapshot.fabric)[index];
    Json keys = Json::array();
    for (const PKey key : (*snapshot.keys)[index].entries()) {
        if (key.is_valid()) keys.push(key);
    }
    return Json::object({
        {"number", port.number},
        {"guid", port.guid},
        {"lid", port.lid},
        {"state", to_string(port.state)},
        {"pkeys", keys},
    });
}

Json describe_node_with_ports(const fabric::Snapshot& snapshot, NodeIndex index) {
    const Fabric& fabric = *snapshot.fabric;
    Json end_ports = Json::array();
    std::size_t ports_up = 0;
    for (const PortIndex port : fabric.ports_of(index)) {
        if (fabric[port].is_end_port()) end_ports.push(describe_end_port(snapshot, port));
        if (fabric[port].is_up() && fabric[port].number != PortNumber{0}) ++ports_up;
    }
    Json node = describe_node(fabric[index]);
    node.add("ports_up", ports_up);
    node.add("end_ports", end_ports);
    return node;
}

Result<Reply> list_nodes(const Call& call) {
    return OffLoop{[latest = call.control.snapshot(), type = call.arguments.text("type")] {
        const std::shared_ptr<const fabric::Snapshot> snapshot = packed(latest);
        const Fabric& fabric = *snapshot->fabric;
        Json nodes = Json::array();
        for (const NodeIndex index : topology::in_reading_order(fabric)) {
            if (!type || to_string(fabric[index].type) == *type)
                nodes.push(describe_node_with_ports(*snapshot, index));
        }
        return json_response(Json::object({{"nodes", nodes}}));
    }};
}

// Of several, the one that an administrator asked for, since those come first.
Json describe_hold_on(const Fabric& fabric, PortIndex port, const fabric::LinkHolds& holds) {
    for (const fabric::LinkHold& hold : holds) {
        if (hold.covers_cable(fabric, port)) return to_string(hold.kind);
    }
    return fabric[port].physical_state == wire::PhysicalState::disabled ? Json("disabled") : Json();
}

// A switch's port 0 has no link of its own, so it stands for the whole switch.
Result<std::vector<PortIndex>> links_at(const Fabric& fabric, const fabric::LinkHolds& holds,
                                        std::string_view name) {
    const PortIndex named = WEFT_TRY(resolve_port(fabric, name));
    const bool is_whole_switch = fabric[named].number == PortNumber{0};
    std::vector<PortIndex> links;
    for (const PortIndex index : fabric.ports_of(fabric[named].node)) {
        if (!is_whole_switch && index != named) continue;
        const bool is_held =
            fabric[index].number != PortNumber{0} &&
            std::ranges::any_of(holds, [&](const auto& hold) { return hold.names(fabric.id_of(index)); });
        if (topology::has_link(fabric[index]) || is_held) links.push_back(index);
    }
    return links;
}

Result<Response> links_response(const Fabric& fabric, const fabric::LinkHolds& holds,
                                const std::optional<std::string>& port) {
    const std::vector<PortIndex> links =
        WEFT_TRY(port ? links_at(fabric, holds, *port) : topology::every_link(fabric));
    const auto describe = [&](PortIndex from) {
        Json link = describe_link(fabric, from);
        link.add("hold", describe_hold_on(fabric, from, holds));
        return link;
    };
    return json_response(Json::object({{"links", Json::array(links, describe)}}));
}

Result<Reply> list_links(const Call& call) {
    return OffLoop{
        [fabric = call.control.snapshot()->fabric, holds = call.control.link_holds(),
         port = call.arguments.text("port")] { return links_response(*packed(fabric), holds, port); }};
}

}  // namespace

Routes inventory_routes() {
    const Parameter type{
        .name = "type", .summary = "only nodes of this type", .choices = {"host", "switch", "router"}};
    const Parameter port{.name = "port",
                         .summary = "only the link of this port, or the links of this switch"};
    return {
        {.method = "GET",
         .pattern = "/v1/nodes",
         .access = Access::read,
         .summary = "List the switches, hosts and routers",
         .parameters = {type},
         .handler = list_nodes},
        {.method = "GET",
         .pattern = "/v1/links",
         .access = Access::read,
         .summary = "List the links that are up, and the ports that are disabled",
         .parameters = {port},
         .handler = list_links},
    };
}

}  // namespace weft::admin
