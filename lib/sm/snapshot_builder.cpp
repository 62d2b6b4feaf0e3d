#include "sm/snapshot_builder.hpp"

#include <algorithm>
#include <ranges>

#include "fabric/changes.hpp"
#include "partition/adoption.hpp"
#include "sm/attributes.hpp"

namespace weft::sm {
namespace {

using fabric::NodeIndex;
using fabric::PortIndex;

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

fabric::Snapshot empty_snapshot() {
    return {.fabric = std::make_shared<const fabric::Fabric>(),
            .routes = std::make_shared<const fabric::ForwardingTables>(),
            .keys = std::make_shared<const fabric::PKeyTables>(),
            .virtual_fabrics = std::make_shared<const fabric::VirtualFabrics>(),
            .lane_maps = std::make_shared<const fabric::LaneMaps>(),
            .has_all_keys = true,
            .attributes = std::make_shared<const fabric::Attributes>(),
            .multicast = std::make_shared<const fabric::MulticastTables>()};
}

std::vector<Guid> all_nodes(const Inventory& inventory) {
    const auto guids = std::views::keys(inventory.devices());
    return {guids.begin(), guids.end()};
}

bool needs_renumbering(const fabric::Fabric& fabric, const Inventory& inventory,
                       std::span<const Guid> edited) {
    const std::optional<PortIndex> own = fabric.manager_port();
    if (inventory.local_port() != (own ? std::optional{fabric.id_of(*own)} : std::nullopt)) return true;
    // A host could otherwise fill the memory with vacant slots, by changing its GUID over and over.
    const bool has_many_vacancies = 3 * fabric.nodes().size() > 4 * inventory.devices().size();
    return std::ranges::any_of(edited, [&](Guid guid) {
        const Device* device = inventory.find(guid);
        const std::optional<NodeIndex> slot = fabric.slot_of(guid);
        if (device == nullptr) return slot && (fabric[*slot].is_switch() || has_many_vacancies);
        if (!slot) return device->is_switch();
        return fabric[*slot].type != device->info.type || fabric[*slot].port_count != device->info.port_count;
    });
}

// The edited nodes as they are now, with blank ports for those that are new.
fabric::Fabric with_nodes(const fabric::Fabric& fabric, const Inventory& inventory,
                          std::span<const Guid> edited) {
    fabric::Nodes nodes = fabric.nodes();
    fabric::Ports ports = fabric.ports();
    for (const Guid guid : edited) {
        const Device* device = inventory.find(guid);
        const std::optional<NodeIndex> slot = fabric.slot_of(guid);
        if (device == nullptr) {
            if (slot) nodes.edit(*slot).is_present = false;
            continue;
        }
        const NodeIndex index = slot.value_or(NodeIndex{nodes.size()});
        fabric::Node node = node_of(*device, inventory);
        node.first_port = slot ? fabric[*slot].first_port : PortIndex{ports.size()};
        if (!slot) ports.grow(ports.size() + device->port_numbers().size());
        nodes.grow(index.value() + 1U);
        nodes.set(index, std::move(node));
    }
    return fabric.with(std::move(nodes), std::move(ports));
}

// The parts of a snapshot that have an entry for every port.
struct PortParts {
    fabric::Ports ports;
    fabric::PKeyTables keys;
    fabric::LaneMaps lane_maps;

    // The fabric is only for finding ports. The device is null if it is gone.
    void update(const fabric::Fabric& fabric, const Inventory& inventory, NodeIndex node,
                const Device* device) {
        const PortRecord blank;
        std::size_t next_number = fabric[node].is_switch() ? 0 : 1;
        for (const PortIndex index : fabric.ports_of(node)) {
            const PortNumber number{next_number++};
            const PortRecord& record = device != nullptr ? (*device)[number] : blank;
            fabric::Port port = record.info ? port_of(*device, number) : fabric::Port{};
            port.node = node;
            port.number = number;
            port.peer = record.far.peer ? fabric.find_port(*record.far.peer) : std::nullopt;
            port.is_listed_manager = port.is_end_port() && inventory.is_listed_manager(port.guid);
            fabric::PKeyTable table = device != nullptr ? device->keys_of(number) : fabric::PKeyTable{};
            if (port.is_end_port() && port.pkey_capacity == 0) table = fabric::PKeyTable::default_only();

            ports.set(index, port);
            keys.set(index, std::move(table));
            lane_maps.set(index, record.lanes->map);
        }
    }
};

fabric::PortList unread_keys_of(const fabric::Snapshot& seen, const Inventory& inventory,
                                std::span<const Guid> edited) {
    const fabric::Fabric& fabric = *seen.fabric;
    fabric::PortList unread = seen.unread_keys;
    std::erase_if(unread, [&](PortIndex port) {
        return std::ranges::binary_search(edited, fabric.node_of(port).guid);
    });
    for (const Guid guid : edited) {
        const std::optional<NodeIndex> node = fabric.find_node(guid);
        for (const PortIndex port : node ? fabric.ports_of(*node) : IdRange<PortIndex>{0, 0}) {
            const bool matters = fabric[port].is_end_port() || partition::is_enforcing_port(fabric, port);
            if (matters && !inventory[guid].knows_keys_of(fabric[port].number)) unread.push_back(port);
        }
    }
    std::ranges::stable_sort(unread);
    return unread;
}

fabric::Snapshot with_devices(fabric::Snapshot seen, const Inventory& inventory,
                              std::span<const Guid> edited) {
    const fabric::Fabric grown = with_nodes(*seen.fabric, inventory, edited);
    PortParts parts{grown.ports(), *seen.keys, *seen.lane_maps};
    parts.keys.grow(parts.ports.size());
    parts.lane_maps.grow(parts.ports.size());
    for (const Guid guid : edited) {
        if (const std::optional<NodeIndex> node = grown.slot_of(guid))
            parts.update(grown, inventory, *node, inventory.find(guid));
    }

    const std::optional<PortId> own = inventory.local_port();
    seen.fabric =
        shared_if_same(own && !grown.manager_port()
                           ? fabric::Fabric{grown.nodes(), std::move(parts.ports), grown.find_port(*own)}
                           : grown.with(grown.nodes(), std::move(parts.ports)),
                       seen.fabric);
    seen.keys = shared_if_same(std::move(parts.keys), seen.keys);
    seen.lane_maps = shared_if_same(std::move(parts.lane_maps), seen.lane_maps);
    if (seen.routes->size() != grown.nodes().size()) {
        seen.routes = std::make_shared<const fabric::ForwardingTables>(grown.nodes().size());
        seen.multicast = std::make_shared<const fabric::MulticastTables>(grown.nodes().size());
    }
    seen.unread_keys = unread_keys_of(seen, inventory, edited);
    seen.has_all_keys =
        inventory.where([](const Device& device) { return device.has_port_that(&PortRecord::is_silent); })
            .empty();
    return seen;
}

// An empty table would make the administrator drop what a running member has registered, for one lost Set.
fabric::PKeyTables with_planned_where_unknown(fabric::Snapshot& snapshot, const Plan& plan) {
    fabric::PKeyTables keys = *snapshot.keys;
    for (const PortIndex port : snapshot.unread_keys) {
        if (!(*snapshot.fabric)[port].is_end_port() || !(*snapshot.fabric)[port].is_active()) continue;
        keys.set(port, plan.keys.tables[port].value_or(fabric::PKeyTable{}));
        snapshot.has_all_keys = snapshot.has_all_keys && plan.keys.tables[port];
    }
    return keys;
}

}  // namespace

SnapshotBuilder::SnapshotBuilder()
    : seen_(std::make_shared<const fabric::Snapshot>(empty_snapshot())), published_(seen_) {}

SnapshotBuilder::SnapshotBuilder(const Inventory& inventory) : SnapshotBuilder() {
    const std::vector<Guid> nodes = all_nodes(inventory);
    seen_ = std::make_shared<const fabric::Snapshot>(with_devices(*seen_, inventory, nodes));
    unpublished_ = {nodes.begin(), nodes.end()};
}

const std::shared_ptr<const fabric::Snapshot>& SnapshotBuilder::catch_up(Inventory& inventory) {
    std::vector<Guid> edited = inventory.take_edits();
    if (edited.empty()) return seen_;
    const bool renumbers = needs_renumbering(*seen_->fabric, inventory, edited);
    if (renumbers) edited = all_nodes(inventory);
    seen_ = std::make_shared<const fabric::Snapshot>(
        with_devices(renumbers ? empty_snapshot() : *seen_, inventory, edited));
    unpublished_.insert(edited.begin(), edited.end());
    return seen_;
}

std::shared_ptr<const fabric::Snapshot> SnapshotBuilder::publish(const Inventory& inventory,
                                                                 const Written& written) {
    fabric::Snapshot next = *seen_;
    next.virtual_fabrics = published_->virtual_fabrics;
    if (written.plan != nullptr) {
        if (!next.unread_keys.empty())
            next.keys = shared_if_same(with_planned_where_unknown(next, *written.plan), published_->keys);
        next.virtual_fabrics = written.plan->virtual_fabrics;
        next.has_level_rules = written.plan->lanes.has_level_rules;
        next.routes = written.plan->routes.tables;
    }
    if (written.multicast) next.multicast = written.multicast;
    next.unread_keys = {};
    next.attributes =
        shared_if_same(attributes_of(*next.fabric, inventory, std::exchange(unpublished_, {}), *published_),
                       published_->attributes);
    if (const auto own_port = next.fabric->manager_port()) {
        const fabric::PKeyTable& table = (*next.keys)[*own_port];
        const PKey key = table.key_for(default_partition).value_or(PKey{});
        next.default_pkey_index = static_cast<std::uint16_t>(table.index_of(key).value_or(0));
    }
    return published_ = std::make_shared<const fabric::Snapshot>(std::move(next));
}

std::shared_ptr<const fabric::Snapshot> with_multicast(
    fabric::Snapshot snapshot, const Inventory& inventory,
    std::shared_ptr<const fabric::MulticastTables> tables) {
    snapshot.multicast = std::move(tables);
    snapshot.attributes = with_switch_info(snapshot.attributes, *snapshot.fabric, inventory);
    return std::make_shared<const fabric::Snapshot>(std::move(snapshot));
}

std::shared_ptr<const fabric::Snapshot> with_observed_partitions(
    fabric::Snapshot snapshot, const std::shared_ptr<const fabric::VirtualFabrics>& previous) {
    const config::Policy policy = partition::policy_of_tables(snapshot);
    fabric::VirtualFabrics found;
    for (const config::Partition& partition : policy.partitions)
        found.push_back({partition.name, partition.pkey});
    snapshot.virtual_fabrics = shared_if_same(std::move(found), previous);
    return std::make_shared<const fabric::Snapshot>(std::move(snapshot));
}

}  // namespace weft::sm
