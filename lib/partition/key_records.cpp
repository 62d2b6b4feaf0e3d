#include "partition/key_records.hpp"

#include <algorithm>

#include "fabric/changes.hpp"

namespace weft::partition {
namespace {

using fabric::PortIndex;
using Keys = std::vector<PKey>;

struct HostLink {
    PortIndex port;  // that its record goes by
    std::optional<PortIndex> host;
    PortIndex deciding_port;  // whose table counts
};

Keys in_order(std::span<const PKey> entries) {
    Keys keys;
    std::ranges::copy_if(entries, std::back_inserter(keys), &PKey::is_valid);
    std::ranges::sort(keys);
    keys.erase(std::ranges::unique(keys).begin(), keys.end());
    return keys;
}

Keys without(const Keys& keys, const Keys& others) {
    Keys left;
    std::ranges::set_difference(keys, others, std::back_inserter(left));
    return left;
}

// Those that are up, and whose table has been read.
std::vector<HostLink> host_links(const fabric::Snapshot& seen, const fabric::PortList& among) {
    const fabric::Fabric& fabric = *seen.fabric;
    std::vector<HostLink> links;
    for (const PortIndex port : among) {
        const std::optional<PortIndex> peer = fabric[port].peer;
        if (peer && !fabric.node_of(port).is_switch()) {
            links.push_back({fabric.node_of(*peer).is_switch() ? *peer : port, port,
                             fabric[*peer].enforces_partitions ? *peer : port});
        } else if (!peer && is_enforcing_port(fabric, port) && fabric[port].enforces_partitions) {
            links.push_back({port, std::nullopt, port});
        }
    }
    std::erase_if(links, [&](const HostLink& link) {
        return std::ranges::binary_search(seen.unread_keys, link.deciding_port) ||
               fabric[link.deciding_port].pkey_capacity == 0;
    });
    return links;
}

std::vector<HostLink> host_links(const fabric::Snapshot& seen) {
    return host_links(seen, all_ports(*seen.fabric));
}

bool is_running(const fabric::Fabric& fabric, const HostLink& link) {
    return fabric[link.port].is_active() || (link.host && fabric[*link.host].is_active());
}

bool allows(const KeyRecord& record, Guid host, const Keys& shown) {
    const Keys kept = without(record.confirmed, without(record.confirmed, record.planned));
    return (record.host == host || record.host == Guid{} || host == Guid{}) &&
           without(without(shown, record.confirmed), record.planned).empty() && without(kept, shown).empty();
}

std::set<PKey> partitions_of_managers(const config::Policy& policy) {
    std::set<PKey> keys{default_partition};
    for (const config::Partition& partition : policy.partitions) {
        if (std::ranges::count(partition.mentions(), config::Selector{config::Keyword::self},
                               &config::Member::ports) > 0)
            keys.insert(partition.pkey);
    }
    return keys;
}

}  // namespace

KeyRecords records_for_plan(const fabric::Snapshot& seen, const KeyPlan& plan, const KeyRecords& records,
                            bool is_on_hold, const fabric::PortList& scope) {
    const fabric::Fabric& fabric = *seen.fabric;
    KeyRecords changes;
    for (const HostLink& link : host_links(seen, scope)) {
        const bool runs = is_running(fabric, link);
        if (!plan.tables[link.deciding_port] || (runs && is_on_hold)) continue;
        KeyRecord record{.host = link.host ? fabric[*link.host].guid : Guid{},
                         .planned = in_order(plan.tables[link.deciding_port]->entries())};
        record.confirmed = runs ? in_order((*seen.keys)[link.deciding_port].entries()) : record.planned;
        const auto old = records.find(fabric.id_of(link.port));
        if (old != records.end()) record.time = old->second.time;
        if (old == records.end() || old->second != record || !record.is_settled())
            changes[fabric.id_of(link.port)] = std::move(record);
    }
    return changes;
}

KeyRecords records_as_shown(const fabric::Snapshot& seen) {
    const fabric::Fabric& fabric = *seen.fabric;
    KeyRecords records;
    for (const HostLink& link : host_links(seen)) {
        const Keys shown = in_order((*seen.keys)[link.deciding_port].entries());
        if (is_running(fabric, link))
            records[fabric.id_of(link.port)] = {link.host ? fabric[*link.host].guid : Guid{}, shown, shown};
    }
    return records;
}

std::vector<Mismatch> find_mismatches(const fabric::Snapshot& seen, const Intent& intent,
                                      const KeyRecords& records, const std::set<Guid>& managers) {
    const fabric::Fabric& fabric = *seen.fabric;
    const Grants grants = resolve(intent, fabric);
    const std::set<PKey> moving = partitions_of_managers(intent.policy);
    std::vector<Mismatch> mismatches;
    for (const HostLink& link : host_links(seen)) {
        const Guid host = link.host ? fabric[*link.host].guid : Guid{};
        const auto fixed = [&](Keys keys) {
            std::erase_if(keys,
                          [&](PKey key) { return managers.contains(host) && moving.contains(key.base()); });
            return keys;
        };
        const Keys shown = fixed(in_order((*seen.keys)[link.deciding_port].entries()));
        const auto record = records.find(fabric.id_of(link.port));
        if (!is_running(fabric, link) ||
            (record != records.end() &&
             allows({record->second.host, fixed(record->second.confirmed), fixed(record->second.planned)},
                    host, shown)))
            continue;
        const Keys granted = fixed(in_order((link.host ? grants.ports[*link.host] : grants.stranger).keys));
        Mismatch mismatch{link.host.value_or(link.port), without(shown, granted), without(granted, shown)};
        if (!mismatch.extra.empty() || !mismatch.missing.empty()) mismatches.push_back(std::move(mismatch));
    }
    return mismatches;
}

bool shows_key(const fabric::Snapshot& seen, bool (*is_one)(PKey key)) {
    return std::ranges::any_of(host_links(seen), [&](const HostLink& link) {
        return is_running(*seen.fabric, link) &&
               std::ranges::any_of(in_order((*seen.keys)[link.deciding_port].entries()), is_one);
    });
}

}  // namespace weft::partition
