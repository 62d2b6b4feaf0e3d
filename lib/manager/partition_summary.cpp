#include "manager/partition_summary.hpp"

#include <map>

#include "partition/grants.hpp"

namespace weft::manager {

// A standby reads no tables, so it counts what its policy grants.
std::vector<admin::PartitionSummary> summarise(const partition::Intent& intent,
                                               const fabric::Snapshot& snapshot, sm::Role role) {
    std::map<PKey, admin::PartitionSummary> by_key;
    for (const config::Partition& partition : intent.policy.partitions) {
        by_key[partition.pkey] = {partition.name, partition.pkey};
    }
    const auto count = [&](const fabric::PKeyTable& table) {
        for (const PKey key : table.entries()) {
            const auto found = by_key.find(key.base());
            if (found == by_key.end() || table.key_for(key) != key) continue;
            ++(key.is_full() ? found->second.full_members : found->second.limited_members);
        }
    };
    if (role == sm::Role::standby) {
        for (const partition::Grant& grant : partition::resolve(intent, *snapshot.fabric).ports)
            count(fabric::PKeyTable{grant.keys});
    } else {
        for (const fabric::PortIndex port : snapshot.fabric->end_ports()) count((*snapshot.keys)[port]);
    }
    std::vector<admin::PartitionSummary> summaries;
    summaries.reserve(by_key.size());
    for (auto& [key, summary] : by_key) summaries.push_back(std::move(summary));
    return summaries;
}

}  // namespace weft::manager
