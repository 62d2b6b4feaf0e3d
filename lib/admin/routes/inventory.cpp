// Nodes and links, as the subnet manager last saw them.
#include <algorithm>

#include "admin/describe.hpp"
#include "admin/routes/families.hpp"
#include "admin/visibility.hpp"
#include "api/topology.hpp"
#include "fabric/names.hpp"
#include "topology/order.hpp"

namespace weft::admin {
namespace {

using fabric::Fabric;
using fabric::NodeIndex;
using fabric::PortIndex;

api::EndPort describe_end_port(const fabric::Snapshot& snapshot, PortIndex index) {
    const fabric::Port& port = (*snapshot.fabric)[index];
    api::EndPort described{port.number, port.guid, port.lid, to_string(port.state)};
    std::ranges::copy_if((*snapshot.keys)[index].entries(), std::back_inserter(described.pkeys),
                         &PKey::is_valid);
    return described;
}

api::NodeWithPorts describe_node_with_ports(const fabric::Snapshot& snapshot, NodeIndex index) {
    const Fabric& fabric = *snapshot.fabric;
    api::NodeWithPorts node{describe_node(fabric[index])};
    for (const PortIndex port : fabric.ports_of(index)) {
        if (fabric[port].is_end_port()) node.end_ports.push_back(describe_end_port(snapshot, port));
        if (fabric[port].is_up() && fabric[port].number != PortNumber{0}) ++node.ports_up;
    }
    return node;
}

OffLoop<api::NodeList> list_nodes(const Call& call, const api::ListNodes& request) {
    return [source = snapshot_source(call), request] {
        const std::shared_ptr<const fabric::Snapshot> snapshot = source();
        const Fabric& fabric = *snapshot->fabric;
        api::NodeList list;
        for (const NodeIndex index : topology::in_reading_order(fabric)) {
            if (!request.type || to_string(fabric[index].type) == *request.type)
                list.nodes.push_back(describe_node_with_ports(*snapshot, index));
        }
        return list;
    };
}

// Of several, the one that an administrator asked for, since those come first.
std::optional<api::Word> describe_hold_on(const Fabric& fabric, PortIndex port,
                                          const fabric::LinkHolds& holds) {
    for (const fabric::LinkHold& hold : holds) {
        if (hold.covers_cable(fabric, port)) return to_string(hold.kind);
    }
    if (fabric[port].physical_state == wire::PhysicalState::disabled) return "disabled";
    return std::nullopt;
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

OffLoop<api::LinkList> list_links(const Call& call, const api::ListLinks& request) {
    const bool sees_holds = call.control != nullptr && !tenants_keys(call.caller);
    return [source = snapshot_source(call),
            holds = sees_holds ? call.control->link_holds() : fabric::LinkHolds{},
            request]() -> Result<api::LinkList> {
        const std::shared_ptr<const Fabric> fabric = source()->fabric;
        const std::vector<PortIndex> links =
            WEFT_TRY(request.port ? links_at(*fabric, holds, *request.port) : topology::every_link(*fabric));
        return api::LinkList{list_of(links, [&](PortIndex from) {
            return api::LinkWithHold{describe_link(*fabric, from), describe_hold_on(*fabric, from, holds)};
        })};
    };
}

}  // namespace

Routes inventory_routes() {
    return {route<api::ListNodes>(list_nodes), route<api::ListLinks>(list_links)};
}

}  // namespace weft::admin
