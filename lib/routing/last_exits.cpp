#include "routing/last_exits.hpp"

#include <algorithm>
#include <set>

#include "fabric/changes.hpp"

namespace weft::routing {
namespace {

using fabric::Fabric;
using fabric::NodeIndex;
using fabric::PortIndex;

bool is_at_its_place(const Destination* destination, const Fabric& fabric, Lid lid) {
    const std::optional<PortIndex> owner = fabric.find_end_port(lid);
    if (!owner) return true;
    const PortIndex last_port =
        fabric.node_of(*owner).is_switch() ? *owner : fabric[*owner].peer.value_or(*owner);
    return destination != nullptr && destination->last_port == fabric.id_of(last_port) &&
           destination->path_bits == lid.value() - fabric[*owner].lid.value();
}

// False if one of its destinations is gone for good.
bool mend_table(fabric::ForwardingTable& table, const Fabric& fabric, NodeIndex node,
                const Destinations& destinations) {
    const SwitchIndex home{std::ranges::lower_bound(fabric.switches(), node) - fabric.switches().begin()};
    for (const Destination& destination : destinations.at(home)) {
        const bool is_there = fabric.find_end_port(destination.lid).has_value();
        if (is_there ? !is_at_its_place(&destination, fabric, destination.lid)
                     : !destination.may_return_to(fabric))
            return false;
        table[destination.lid.value()] = is_there ? destination.last_port.number : wire::no_route;
    }
    // The entry of a LID that nobody has must not lead to a host.
    for (const Lid lid : IdRange<Lid>{0, table.size()}) {
        if (destinations.find(lid) != nullptr) continue;
        const std::optional<PortIndex> exit = fabric.find_port(node, table[lid.value()]);
        const std::optional<PortIndex> peer = exit ? fabric[*exit].peer : std::nullopt;
        if (peer && !fabric.node_of(*peer).is_switch()) table[lid.value()] = wire::no_route;
    }
    return true;
}

}  // namespace

std::optional<fabric::ForwardingTables> with_last_exits(fabric::ForwardingTables tables,
                                                        const Destinations& destinations,
                                                        const Fabric& before, const Fabric& after) {
    const std::optional<fabric::FabricDelta> delta = delta_between(before, after);
    if (!delta || delta->changes_trunks) return std::nullopt;

    std::set<NodeIndex> homes;
    for (const PortIndex index : delta->ports) {
        const fabric::Port& port = after[index];
        const fabric::Port& old = before.ports().at_or_blank(index);
        if (port.peer == old.peer && port.lid == old.lid && port.lmc == old.lmc) continue;
        for (const Lid lid : IdRange<Lid>{port.lid.value(), port.lid.value() + (1U << (port.lmc & 7U))}) {
            if (!is_at_its_place(destinations.find(lid), after, lid)) return std::nullopt;
        }
        for (const PortIndex end : {index, port.peer.value_or(index)}) {
            if (after.node_of(end).is_switch()) homes.insert(after[end].node);
        }
    }

    tables.resize(after.nodes().size());
    for (const NodeIndex node : homes) {
        fabric::ForwardingTable table = *tables[node];
        if (table.size() != destinations.table_size() || !mend_table(table, after, node, destinations))
            return std::nullopt;
        if (!fabric::lids_that_differ(table, *tables[node]).empty())
            tables[node] = std::make_shared<const fabric::ForwardingTable>(std::move(table));
    }
    return tables;
}

}  // namespace weft::routing
