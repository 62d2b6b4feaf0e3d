#include "sm/snapshot_builder.hpp"

#include <algorithm>

#include "fabric/builder.hpp"
#include "fabric/names.hpp"
#include "partition/adoption.hpp"
#include "sm/attributes.hpp"
#include "sm/discover/admission.hpp"

namespace weft::sm {
namespace {

fabric::Node node_of(const Device& device, const Inventory& inventory) {
    const wire::SwitchInfo switch_info = device.switch_info.value_or(wire::SwitchInfo{});
    return {.guid = device.guid(),
            .system_guid = device.info.system_guid,
            .type = device.info.type,
            .description = device.description,
            .given_name = inventory.given_name(device.guid()),
            .vendor_id = device.info.vendor_id,
            .device_id = device.info.device_id,
            .port_count = device.info.port_count,
            .forwarding_capacity = switch_info.linear_fdb_cap,
            .enhanced_port0 = switch_info.enhanced_port0,
            .can_enforce_partitions = switch_info.pkey_capacity > 0 && switch_info.can_enforce_inbound &&
                                      switch_info.can_enforce_outbound};
}

fabric::Port port_of(const Device& device, PortNumber number) {
    const PortRecord& record = device[number];
    const wire::PortInfo& info = *record.info;
    fabric::Port port{
        .state = record.state(),
        .physical_state = info.physical_state,
        .widths_enabled = info.widths_enabled,
        .mtu = number == PortNumber{0} ? info.mtu_supported : info.neighbor_mtu,
        .data_lanes = info.lanes_operational,
        .pkey_capacity = device.pkey_capacity_of(number),
        .enforces_partitions = device.is_switch() && info.enforce_inbound && info.enforce_outbound};
    if (record.is_up()) port.rate = active_rate(info, device.capabilities_of(number));
    if (record.runs_fdr10 && port.rate.speed == wire::Speed::qdr) port.rate.speed = wire::Speed::fdr10;
    if (record.guid != Guid{}) {
        port.guid = record.guid;
        port.capabilities = info.capabilities;
        port.lid = is_unicast(info.lid) ? info.lid : Lid{};
        port.lmc = info.lmc;
    }
    return port;
}

// The parts of a snapshot that have an entry for every node or port. They are made in one walk, because the
// inventory of a large fabric fits no cache.
struct SnapshotParts {
    fabric::PerNode<fabric::Node> nodes;
    fabric::PerPort<fabric::Port> ports;
    fabric::PerPort<fabric::PKeyTable> keys;
    fabric::PerPort<std::optional<wire::Sl2VlTable>> lane_maps;
    std::vector<fabric::Cable> cables;
    bool has_all_keys = true;

    void add_port(const Device& device, PortNumber number) {
        const PortRecord& record = device[number];
        if (record.far.peer && PortId{device.guid(), number} < *record.far.peer)
            cables.emplace_back(PortId{device.guid(), number}, *record.far.peer);
        fabric::Port& port = ports.emplace_back(record.info ? port_of(device, number) : fabric::Port{});
        port.node = fabric::NodeIndex{nodes.size() - 1};
        port.number = number;
        const bool has_no_table = port.is_end_port() && port.pkey_capacity == 0;
        keys.push_back(has_no_table ? fabric::PKeyTable::default_only() : device.keys_of(number));
        lane_maps.push_back(record.lanes.map);
        has_all_keys = has_all_keys && !record.is_silent();
    }
};

SnapshotParts parts_of(const Inventory& inventory) {
    std::size_t port_count = 0;
    for (const auto& [guid, device] : inventory.devices()) port_count += device.port_numbers().size();
    SnapshotParts parts;
    parts.nodes.reserve(inventory.devices().size());
    parts.ports.reserve(port_count);
    parts.keys.reserve(port_count);
    parts.lane_maps.reserve(port_count);
    for (const auto& [guid, device] : inventory.devices()) {
        parts.nodes.emplace_back(node_of(device, inventory)).first_port =
            fabric::PortIndex{parts.ports.size()};
        for (const PortNumber number : device.port_numbers()) parts.add_port(device, number);
    }
    for (fabric::Port& port : parts.ports)
        port.is_listed_manager = port.is_end_port() && inventory.is_listed_manager(port.guid);
    return parts;
}

template <class Part>
std::shared_ptr<const Part> shared_if_same(Part part, const std::shared_ptr<const Part>& previous) {
    return previous && *previous == part ? previous : std::make_shared<const Part>(std::move(part));
}

// An empty table would make the administrator drop what a running member has registered, for one lost Set.
void assume_planned_where_unknown(SnapshotParts& parts, const Inventory& inventory, const Plan& plan) {
    for (const fabric::PortIndex port : plan.fabric->end_ports()) {
        const PortId id = plan.fabric->id_of(port);
        if (!inventory[id].is_active() || inventory[id.node].knows_keys_of(id.number)) continue;
        parts.keys[port] = plan.keys.tables[port].value_or(fabric::PKeyTable{});
        parts.has_all_keys = parts.has_all_keys && plan.keys.tables[port];
    }
}

fabric::Snapshot all_but_attributes(const Inventory& inventory, const Written& written,
                                    const fabric::Snapshot* previous) {
    fabric::Snapshot next = previous != nullptr ? *previous : fabric::Snapshot{};
    SnapshotParts parts = parts_of(inventory);
    if (written.plan != nullptr) assume_planned_where_unknown(parts, inventory, *written.plan);
    next.fabric = shared_if_same(fabric::cable_up(std::move(parts.nodes), std::move(parts.ports),
                                                  parts.cables, inventory.local_port()),
                                 next.fabric);
    next.keys = shared_if_same(std::move(parts.keys), next.keys);
    next.lane_maps = shared_if_same(std::move(parts.lane_maps), next.lane_maps);
    if (written.plan != nullptr)
        next.virtual_fabrics = shared_if_same(written.plan->virtual_fabrics, next.virtual_fabrics);
    if (!next.virtual_fabrics) next.virtual_fabrics = std::make_shared<const fabric::VirtualFabrics>();
    next.routes = written.plan != nullptr
                      ? written.plan->routes.tables
                      : shared_if_same(fabric::ForwardingTables(next.fabric->nodes().size()), next.routes);
    next.multicast = written.multicast ? written.multicast
                                       : shared_if_same(fabric::MulticastTables(next.fabric->nodes().size()),
                                                        next.multicast);
    next.has_all_keys = parts.has_all_keys;
    if (const auto own_port = next.fabric->manager_port()) {
        const fabric::PKeyTable& table = (*next.keys)[*own_port];
        const PKey key = table.key_for(default_partition).value_or(PKey{});
        next.default_pkey_index = static_cast<std::uint16_t>(table.index_of(key).value_or(0));
    }
    return next;
}

}  // namespace

std::shared_ptr<const fabric::Snapshot> snapshot_of(const Inventory& inventory, const Written& written,
                                                    const fabric::Snapshot* previous) {
    fabric::Snapshot next = all_but_attributes(inventory, written, previous);
    next.attributes = shared_if_same(attributes_of(inventory, next.attributes.get()), next.attributes);
    return std::make_shared<const fabric::Snapshot>(std::move(next));
}

std::shared_ptr<const fabric::Snapshot> with_multicast(
    fabric::Snapshot snapshot, const Inventory& inventory,
    std::shared_ptr<const fabric::MulticastTables> tables) {
    snapshot.multicast = std::move(tables);
    snapshot.attributes = with_switch_info(snapshot.attributes, *snapshot.fabric, inventory);
    return std::make_shared<const fabric::Snapshot>(std::move(snapshot));
}

std::shared_ptr<const fabric::Snapshot> planning_snapshot_of(const Inventory& inventory,
                                                             const fabric::Snapshot& previous) {
    fabric::Snapshot next = all_but_attributes(inventory, {}, &previous);
    next.attributes = std::make_shared<const fabric::Attributes>();
    std::size_t index = 0;
    for (const auto& [guid, device] : inventory.devices()) {
        for (const PortNumber number : device.port_numbers()) {
            const fabric::PortIndex port{index++};
            const bool matters =
                (*next.fabric)[port].is_end_port() || partition::is_enforcing_port(*next.fabric, port);
            if (matters && !device.knows_keys_of(number)) next.unread_keys.push_back(port);
        }
    }
    return std::make_shared<const fabric::Snapshot>(std::move(next));
}

std::shared_ptr<const fabric::Snapshot> with_observed_partitions(fabric::Snapshot snapshot) {
    const config::Policy policy = partition::policy_of_tables(snapshot);
    fabric::VirtualFabrics found;
    for (const config::Partition& partition : policy.partitions)
        found.push_back({partition.name, partition.pkey});
    snapshot.virtual_fabrics = shared_if_same(std::move(found), snapshot.virtual_fabrics);
    return std::make_shared<const fabric::Snapshot>(std::move(snapshot));
}

std::vector<Problem> discovery_problems(const Inventory& inventory, const fabric::Fabric& fabric) {
    std::map<DeadEnd, std::vector<std::string>> cases;
    for (const fabric::PortIndex port : fabric.ports().indices()) {
        // A port between two switches is read with its switch, and is no dead end.
        if (fabric[port].peer && fabric.node_of(port).is_switch() &&
            fabric.node_of(*fabric[port].peer).is_switch())
            continue;
        const PortRecord& record = inventory[fabric.id_of(port)];
        if (record.is_silent()) cases[DeadEnd::silent].push_back(port_label(fabric, port));
        if (record.far.dead_end == DeadEnd::none) continue;
        const bool is_duplicate = record.far.dead_end == DeadEnd::duplicate;
        cases[record.far.dead_end].push_back(
            fmt::format("{} behind {}", is_duplicate ? to_string(record.far.duplicate) : "the node",
                        port_label(fabric, port)));
    }
    std::vector<Problem> problems;
    report(problems, {"silent_node", "nodes do not answer, or refuse to be read"}, cases[DeadEnd::silent]);
    report(problems, {"duplicate_guid", "nodes are left out because another has the same GUID"},
           cases[DeadEnd::duplicate]);
    report(problems, {"invalid_node", "nodes are left out because their NodeInfo makes no sense"},
           cases[DeadEnd::nonsense]);
    report(problems,
           {"node_out_of_range", fmt::format("nodes are left out because they are past {} hops or {} nodes",
                                             wire::most_hops, most_devices)},
           cases[DeadEnd::out_of_range]);
    if (const auto local = fabric.manager_port();
        local && !fabric[*local].is_up() && fabric[*local].number != PortNumber{0}) {
        problems.push_back(
            {"local_port_down", fmt::format("the manager's own port, {}, is down; check its cable",
                                            port_label(fabric, *local))});
    }
    return problems;
}

}  // namespace weft::sm
