#include "partition/adoption.hpp"

#include <algorithm>
#include <map>

#include "partition/grants.hpp"

namespace weft::partition {
namespace {

// One key for each partition that the port can really use.
std::vector<PKey> usable_keys(const fabric::Snapshot& snapshot, fabric::PortIndex port) {
    const fabric::Fabric& fabric = *snapshot.fabric;
    const fabric::PKeyTable& table = (*snapshot.keys)[port];
    const std::optional<fabric::PortIndex> peer = fabric[port].peer;
    const bool is_guarded = peer && fabric[*peer].enforces_partitions;
    std::vector<PKey> keys;
    for (const PKey key : table.entries()) {
        if (table.key_for(key) != key) continue;
        const std::optional<PKey> allowed = is_guarded ? (*snapshot.keys)[*peer].key_for(key) : key;
        if (allowed) keys.push_back(std::min(key, *allowed));
    }
    return keys;
}

}  // namespace

bool holds_tenants_keys(const fabric::Snapshot& snapshot) {
    return std::ranges::any_of(snapshot.fabric->end_ports(), [&](fabric::PortIndex port) {
        return std::ranges::any_of(usable_keys(snapshot, port),
                                   [](PKey key) { return key.base() != default_partition; });
    });
}

config::Policy policy_of_tables(const fabric::Snapshot& snapshot) {
    std::map<PKey, config::Partition> partitions;
    config::Partition& everyone = partitions[default_partition] =
        with_default_partition({}).partitions.front();
    std::map<PKey, bool> always_first;
    for (const fabric::PortIndex port : snapshot.fabric->end_ports()) {
        const Guid guid = (*snapshot.fabric)[port].guid;
        const std::vector<PKey> keys = usable_keys(snapshot, port);
        for (const PKey key : keys) {
            if (key == default_partition.as_limited()) continue;
            partitions[key.base()].members.push_back(
                {guid, key.is_full() ? config::Membership::full : config::Membership::limited});
            always_first.try_emplace(key.base(), true).first->second &=
                (*snapshot.keys)[port].at(0).base() == key.base();
        }
        if (!keys.empty() && std::ranges::count(keys, default_partition, &PKey::base) == 0)
            everyone.except.emplace_back(guid);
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

}  // namespace weft::partition
