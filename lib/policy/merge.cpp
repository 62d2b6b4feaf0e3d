#include "policy/merge.hpp"

#include "config/partition_lookup.hpp"
#include "policy/edits.hpp"
#include "policy/port_set.hpp"

namespace weft::policy {
namespace {

// All that the loser did to the partitions with one key.
struct Touched {
    PortSet lowered;
    PortSet raised;
    std::set<std::string> deleted;
    bool is_created = false;
    bool has_other_settings = false;

    void add(const PartitionDiff& change) {
        for (const MemberChange& member : change.members)
            (member.after < member.before ? lowered : raised).add(member.ports);
        if (change.is_deletion()) deleted.insert(change.name_before);
        is_created = is_created || change.is_creation();
        has_other_settings = has_other_settings || change.settings_differ || change.qos_differs ||
                             change.name_before != change.name_after;
    }
};

}  // namespace

Merged merge(const Revision& winner, const Revision& loser, const Diff& changes, const HostDirectory& hosts) {
    std::map<PKey, Touched> by_key;
    for (const PartitionDiff& change : changes)
        by_key.try_emplace(change.pkey, Touched{PortSet{hosts}, PortSet{hosts}}).first->second.add(change);

    const config::Policy policy = combine(winner.base, winner.edits, hosts);
    Merged merged{winner};
    for (PartitionDiff& change : diff(policy, combine(loser.base, loser.edits, hosts), hosts)) {
        const auto found = by_key.find(change.pkey);
        if (found == by_key.end()) continue;
        const Touched& touched = found->second;
        const config::Partition* partition = partition_with_key(policy, change.pkey);
        const bool was_deleted = touched.deleted.contains(change.name_before);
        if (change.is_deletion()) {
            if (was_deleted) delete_partition(merged.revision, *partition);
            continue;
        }
        std::vector<MemberChange> cuts;
        std::erase_if(change.members, [&](const MemberChange& member) {
            if (member.after > member.before)
                return !touched.is_created && !touched.raised.overlaps(member.ports);
            if (was_deleted || touched.lowered.overlaps(member.ports)) cuts.push_back(member);
            return true;
        });
        if (!cuts.empty()) set_levels(merged.revision, *partition, cuts, hosts);
        if (!touched.has_other_settings)
            change = {change.pkey, change.name_after, change.name_after, false, change.members};
        if (!change.is_empty()) merged.lost.push_back(std::move(change));
    }
    merged.removals = diff(policy, combine(merged.revision.base, merged.revision.edits, hosts), hosts);
    return merged;
}

}  // namespace weft::policy
