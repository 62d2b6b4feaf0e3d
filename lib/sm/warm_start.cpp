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

    fabric::PKeyTables keys(fabric.ports().size());
    for (const auto& [id, record] : assignments.key_records) {
        const std::optional<PortIndex> near = fabric.find_port(id);
        const std::optional<PortIndex> host = near ? fabric[*near].peer : std::nullopt;
        if (host && record.is_settled() && fabric[*host].is_active() && fabric[*host].guid == record.host &&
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

    inventory_.edit(*own).keys.clear();
    Result<> read = co_await context_.own_port.run();
    if (read) read = co_await access_.read_unknown_pkeys(*own);
    if (!read || !is_unicast(predecessors_lid_) || inventory_[*own].info->sm_lid != predecessors_lid_)
        co_return nullptr;

    // Limited members reach only a full one.
    fabric::PKeyTables keys = recorded_keys(fabric, *context_.assignments.all());
    const fabric::PKeyTable own_keys = inventory_[own->node].keys_of(own->number);
    const std::optional<std::size_t> default_index = own_keys.index_of(default_partition.as_full());
    const bool is_enforced = !fabric.node_of(*fabric.manager_port()).is_switch();
    if (!default_index ||
        (is_enforced && !keys[*fabric.manager_port()].index_of(default_partition.as_full())))
        co_return nullptr;

    keys.set(*fabric.manager_port(), own_keys);
    snapshot.keys = std::make_shared<const fabric::PKeyTables>(std::move(keys));
    snapshot.default_pkey_index = static_cast<std::uint16_t>(*default_index);
    snapshot.virtual_fabrics =
        std::make_shared<const fabric::VirtualFabrics>(partition::virtual_fabrics_of(intent->policy));
    snapshot.has_all_keys = false;
    snapshot.is_provisional = true;
    co_return std::make_shared<const fabric::Snapshot>(std::move(snapshot));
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
    hosts = ordered_by_port_number(hosts, [&](PortIndex port) { return fabric[*fabric[port].peer].number; });

    const TimePoint began = context_.loop.now();
    std::vector<Guid> told;
    const auto step = [&](PortIndex port) { return tell_host(fabric, port, told); };
    co_await for_each_concurrently(hosts, task_width, step);
    context_.listeners.on_reregistration(told, began);
    context_.log.info("told {} of this manager, ahead of reading the fabric",
                      counted(told.size(), "host port"));
}

Task<> WarmStart::tell_host(const fabric::Fabric& fabric, PortIndex port, std::vector<Guid>& told) {
    const PortId id = fabric.id_of(port);
    const PortId switch_port = fabric.id_of(*fabric[port].peer);
    const PortRecord& host = inventory_[id];
    const auto is_as_recorded = [&] {
        return inventory_[switch_port].is_active() && host.far.peer == switch_port && host.is_active() &&
               host.info->lid == fabric[port].lid;
    };

    // Only a master makes a link Active, so one that is still leads to the host of its record, and to no
    // other that would see that host's M_Key.
    mad::SendCondition& switch_check = *permit_.for_set_through(switch_port.node);
    Result<> outcome;
    if (!switch_check.holds()) outcome = co_await switch_check.renew();
    if (outcome) outcome = co_await access_.read_port(switch_port);
    if (!outcome || !is_as_recorded()) co_return;

    if (host.is_locked()) inventory_.edit(id).info->m_key = election::derive_m_key(secret_, host.guid, false);
    outcome = co_await access_.read_port(id);
    if (!outcome || !is_as_recorded() || host.info->sm_lid != predecessors_lid_) co_return;

    wire::PortInfo wanted = as_unchanged(*host.info);
    wanted.sm_lid = inventory_.own_lid();
    wanted.client_reregister = wanted.capabilities.has(wire::Capability::client_reregister);
    outcome = co_await access_.write_port(id, wanted);
    if (outcome && wanted.client_reregister) told.push_back(fabric[port].guid);
}

}  // namespace weft::sm
