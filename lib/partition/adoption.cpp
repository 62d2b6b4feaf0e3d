#include "partition/adoption.hpp"

#include <algorithm>

#include "partition/grants.hpp"

namespace weft::partition {

fabric::PKeyTable usable_keys(const fabric::Snapshot& snapshot, fabric::PortIndex end_port) {
    const fabric::Fabric& fabric = *snapshot.fabric;
    const fabric::PKeyTable& own = (*snapshot.keys)[end_port];
    const std::optional<fabric::PortIndex> peer = fabric[end_port].peer;
    if (!peer || !fabric[*peer].enforces_partitions ||
        std::ranges::binary_search(snapshot.unread_keys, *peer))
        return own;
    const fabric::PKeyTable& enforced = (*snapshot.keys)[*peer];
    if (std::ranges::binary_search(snapshot.unread_keys, end_port)) return enforced;
    std::vector<PKey> keys;
    for (const PKey key : own.entries())
        keys.push_back(std::min(key, enforced.key_for(key).value_or(PKey{})));
    return fabric::PKeyTable{std::move(keys)};
}

config::Policy policy_of_tables(const TablesByPort& tables) {
    std::map<PKey, config::Partition> partitions;
    config::Partition& everyone = partitions[default_partition] =
        with_default_partition({}).partitions.front();
    std::map<PKey, bool> always_first;
    for (const auto& [guid, table] : tables) {
        const Grant held{{table.entries().begin(), table.entries().end()}};
        for (std::size_t index = 0; index < held.keys.size(); ++index) {
            const PKey key = held.keys[index];
            if (table.key_for(key) != key || table.index_of(key) != index || key == default_partition)
                continue;
            partitions[key.base()].members.push_back({guid, *held.membership_of(key)});
            always_first.try_emplace(key.base(), true).first->second &= table.at(0).base() == key.base();
        }
        if (!held.keys.empty() && !table.key_for(default_partition)) everyone.except.emplace_back(guid);
    }
    config::Policy policy;
    for (auto& [key, partition] : partitions) {
        if (key != default_partition) {
            partition.name = fmt::format("pkey-{}", key);
            partition.pkey = key;
            partition.index0 = always_first[key];
        }
        policy.partitions.push_back(std::move(partition));
    }
    return policy;
}

config::Policy policy_of_tables(const fabric::Snapshot& snapshot) {
    TablesByPort tables;
    for (const fabric::PortIndex port : snapshot.fabric->end_ports())
        tables.emplace((*snapshot.fabric)[port].guid, usable_keys(snapshot, port));
    return policy_of_tables(tables);
}

}  // namespace weft::partition
