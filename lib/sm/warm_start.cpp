#include "sm/warm_start.hpp"

#include <unordered_map>

#include "base/task_group.hpp"
#include "election/credentials.hpp"
#include "partition/lane_plan.hpp"
#include "sm/smp/port_order.hpp"

namespace weft::sm {
namespace {

using fabric::PortIndex;

// A master sends its standbys a link's record and the port's lease before it brings the link up.
fabric::PKeyTables recorded_keys(const fabric::Fabric& fabric, const store::Assignments& assignments) {
    std::unordered_map<Guid, Lid> leases;
    for (const fabric::LidLease& lease : assignments.leases) leases[lease.port] = lease.lid;

    // A host that has moved has a record at each port, and the picture may show it at the old one.
    std::unordered_map<Guid, const partition::KeyRecord*> first_records;
    for (const auto& [id, record] : assignments.key_records) {
        const partition::KeyRecord& first = *first_records.emplace(record.host, &record).first->second;
        if (!record.is_settled() || record.confirmed != first.confirmed) leases.erase(record.host);
    }

    fabric::PKeyTables keys(fabric.ports().size());
    for (const auto& [id, record] : assignments.key_records) {
        const std::optional<PortIndex> near = fabric.find_port(id);
        const std::optional<PortIndex> host = near ? fabric[*near].peer : std::nullopt;
        if (host && fabric[*host].is_active() && fabric[*host].guid == record.host &&
            is_unicast(fabric[*host].lid) && fabric[*host].lid == leases[record.host])
            keys.set(*host, fabric::PKeyTable{record.confirmed});
    }
    return keys;
}

}  // namespace

Task<SnapshotPtr> WarmStart::make_snapshot(std::shared_ptr<const partition::Intent> intent) {
    fabric::Snapshot snapshot = *context_.snapshot;
    const fabric::Fabric& fabric = *snapshot.fabric;
    const std::optional<PortIndex> predecessor = fabric.find_end_port(predecessor_);
    const std::optional<PortId> own = inventory_.local_port();
    if (!predecessor || !own || !fabric.manager_port()) co_return nullptr;
    predecessors_lid_ = fabric[*predecessor].lid;

    const Result<> read = co_await context_.own_port.run();
    if (!read || !is_unicast(predecessors_lid_) || inventory_[*own].info->sm_lid != predecessors_lid_)
        co_return nullptr;

    fabric::PKeyTables keys = recorded_keys(fabric, *context_.assignments.all());
    const PortIndex own_port = *fabric.manager_port();
    const bool is_behind_switch = !fabric.node_of(own_port).is_switch();
    if (is_behind_switch && !keys[own_port].key_for(default_partition)) co_return nullptr;

    // Limited members reach only a full one, and every policy makes the master's port that.
    bool is_full = co_await make_full_member(*own);
    if (is_full && is_behind_switch && !keys[own_port].index_of(default_partition.as_full()))
        is_full = co_await make_full_member(fabric.id_of(*fabric[own_port].peer));
    if (!is_full) co_return nullptr;

    const fabric::PKeyTable own_keys = inventory_[own->node].keys_of(own->number);
    keys.set(own_port, own_keys);
    snapshot.keys = std::make_shared<const fabric::PKeyTables>(std::move(keys));
    snapshot.default_pkey_index = static_cast<std::uint16_t>(*own_keys.index_of(default_partition.as_full()));
    snapshot.virtual_fabrics =
        std::make_shared<const fabric::VirtualFabrics>(partition::virtual_fabrics_of(intent->policy));
    snapshot.has_all_keys = false;
    snapshot.is_provisional = true;
    co_return std::make_shared<const fabric::Snapshot>(std::move(snapshot));
}

void WarmStart::assume_m_key(PortId id) {
    const bool is_switch = inventory_[id.node].is_switch();
    const PortId end_port = is_switch ? PortId{id.node, PortNumber{0}} : id;
    if (inventory_[end_port].is_locked())
        inventory_.edit(end_port).info->m_key =
            election::derive_m_key(secret_, inventory_[end_port].guid, is_switch);
}

// Of the manager's own port, or of the switch port that it is cabled to. The key keeps its index.
Task<bool> WarmStart::make_full_member(PortId id) {
    if (inventory_.find(id.node) == nullptr) co_return false;
    const Device& device = inventory_[id.node];
    if (device.is_switch() && id != inventory_.local_port() && device.pkey_capacity_of(id.number) == 0)
        co_return true;
    inventory_.edit(id).keys.clear();
    const Result<> read = co_await access_.read_unknown_pkeys(id);
    if (!read) co_return false;

    const fabric::PKeyTable held = device.keys_of(id.number);
    const std::optional<std::size_t> limited = held.index_of(default_partition.base());
    if (limited && !held.index_of(default_partition.as_full())) {
        const std::size_t block = *limited / wire::PKeyBlock::size;
        wire::PKeyBlock wanted = *device[id.number].keys[block];
        wanted.entries[*limited % wire::PKeyBlock::size] = default_partition.as_full();
        assume_m_key(id);
        std::ignore = co_await access_.write_pkey_block(id, block, wanted);
    }
    co_return device.keys_of(id.number).index_of(default_partition.as_full()).has_value();
}

Task<> WarmStart::tell_hosts(SnapshotPtr provisional) {
    const fabric::Fabric& fabric = *provisional->fabric;
    std::vector<PortIndex> hosts = fabric.end_ports();
    std::erase_if(hosts, [&](PortIndex port) {
        const std::optional<PortIndex> peer = fabric[port].peer;
        return (*provisional->keys)[port].entries().empty() || !peer || !fabric.node_of(*peer).is_switch() ||
               inventory_.find(fabric.node_of(*peer).guid) == nullptr ||
               inventory_.find_end_port(fabric[port].guid) != fabric.id_of(port);
    });
    hosts = spread_over_switches(hosts, [&](PortIndex port) { return fabric.id_of(*fabric[port].peer); });

    const TimePoint began = context_.loop.now();
    Told told;
    const auto step = [&](PortIndex port) { return tell_host(fabric, port, told); };
    co_await for_each_concurrently(hosts, task_width, step);
    context_.served_ports.note_asked(told.to_reregister);
    context_.listeners.on_reregistration(told.to_reregister, began);
    context_.log.info("taking over: {} now use this manager's SA; reading the fabric",
                      counted(told.ports, "host port"));
}

// A host may lie about its GUID. But only a master makes a link Active, and not for a second port with one
// GUID.
Task<bool> WarmStart::leads_to(PortId switch_port, Guid host) {
    const Result<> read = co_await access_.read_port(switch_port);
    if (!read || !inventory_[switch_port].is_active()) co_return false;
    const Result<wire::NodeInfo> far_end =
        co_await access_.identify_far_end(switch_port, mad::Patience::brief);
    co_return far_end && far_end->port_guid == host&& inventory_[switch_port].far.peer;
}

Task<> WarmStart::tell_host(const fabric::Fabric& fabric, PortIndex port, Told& told) {
    const PortId id = fabric.id_of(port);
    const PortId switch_port = fabric.id_of(*fabric[port].peer);
    const PortRecord& host = inventory_[id];

    mad::SendCondition& switch_check = *permit_.for_set_through(switch_port.node);
    Result<> outcome;
    if (!switch_check.holds()) outcome = co_await switch_check.renew();
    if (!outcome) co_return;
    const bool has_m_key = host.is_locked() || host.shown_m_key() != 0;
    if (has_m_key) {
        const bool is_there = co_await leads_to(switch_port, host.guid);
        if (!is_there) co_return;
    }

    assume_m_key(id);
    outcome = co_await access_.read_port(id);
    if (!outcome || !host.is_active() || host.far.peer != switch_port || host.info->lid != fabric[port].lid ||
        host.info->sm_lid != predecessors_lid_)
        co_return;

    wire::PortInfo wanted = as_unchanged(*host.info);
    wanted.sm_lid = inventory_.own_lid();
    wanted.client_reregister = wanted.capabilities.has(wire::Capability::client_reregister);
    outcome = co_await access_.write_port(id, wanted);
    if (outcome) ++told.ports;
    if (outcome && wanted.client_reregister) told.to_reregister.push_back(fabric[port].guid);
}

}  // namespace weft::sm
