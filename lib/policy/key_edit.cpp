// A step of a control plane that goes by keys. It is one change, so that callers who share a key cannot come
// between its parts.
#include <algorithm>

#include "config/partition_lookup.hpp"
#include "policy/draft.hpp"
#include "policy/edits.hpp"

namespace weft::policy {
namespace {

std::vector<config::Selector> selectors_of(std::span<const config::Member> members) {
    std::vector<config::Selector> selectors;
    std::ranges::transform(members, std::back_inserter(selectors), &config::Member::ports);
    return selectors;
}

config::Partition as_drafted(const Draft& draft, PKey key) {
    return *partition_with_key(draft.policy(), key);
}

// A port that moves gets its new key before it loses the old one, and claims index 0 for both.
void end_other_claims(const EditKey& change, Draft& draft) {
    for (const config::Partition& other : draft.before.partitions) {
        if (other.index0_members.empty() || other.pkey == change.blank.pkey || !change.is_its_own(other) ||
            !draft.may_change(other.pkey))
            continue;
        const std::vector<config::Selector> claimants =
            claimants_among(change.added, other, draft.directory());
        if (claimants.empty()) continue;
        const Levels levels{other, draft.directory()};
        std::vector<config::Member> unchanged;
        for (const config::Selector& port : claimants) {
            if (const Level level = levels.of(ports_of(port, draft.directory()).front()))
                unchanged.push_back({port, *level});
        }
        change_members(draft.revision, other, unchanged, {}, draft.directory());
    }
}

// Of the ports that are to go, those that the partition has or may turn out to have.
std::vector<config::Selector> leaving_ports(const EditKey& change, const config::Partition& partition,
                                            const HostDirectory& hosts) {
    std::vector<config::Selector> leaving;
    PortSet listed{hosts};
    if (change.removes_others) {
        for (const config::Member& member : change.added) listed.add(member.ports);
        for (const config::Member& member : partition.mentions())
            std::ranges::move(listed.what_is_left_of(member.ports), std::back_inserter(leaving));
        return leaving;
    }
    const Levels levels{partition, hosts};
    for (const config::Member& member : partition.mentions()) listed.add(member.ports);
    std::ranges::copy_if(change.removed, std::back_inserter(leaving), [&](const config::Selector& port) {
        return listed.may_overlap(port) || levels.of(ports_of(port, hosts).front());
    });
    return leaving;
}

// Without the default key a port cannot reach the manager, so it is left with what any other host has.
void remove_from_default(const EditKey& change, const config::Partition& partition, Draft& draft) {
    const Levels levels{partition, draft.directory()};
    const config::Membership usual = levels.of(Guid{}).value_or(config::Membership::limited);
    std::vector<config::Member> lowered;
    for (const config::Selector& port : change.removed) {
        if (levels.of(ports_of(port, draft.directory()).front()) > usual) lowered.push_back({port, usual});
    }
    change_members(draft.revision, partition, lowered, {}, draft.directory());
    draft.drop_if_no_change();
}

Result<> adjust_settings(const EditKey& change, const config::Partition& partition, Draft& draft) {
    config::Partition adjusted = partition;
    change.adjust(adjusted);
    if (adjusted == partition) return {};
    if (partition.pkey == default_partition)
        return fail(ErrorCode::refused, "the default partition's settings are made in the files");
    delete_partition(draft.revision, partition);
    draft.revision.edits.created.partitions.push_back(std::move(adjusted));
    return {};
}

}  // namespace

Result<> work_in(const EditKey& change, Draft& draft) {
    const PKey key = change.blank.pkey;
    draft.subject = key;
    const config::Partition* old = partition_with_key(draft.before, key);
    if (old == nullptr && change.if_missing == EditKey::IfMissing::succeed) return {};
    if (old == nullptr && change.if_missing == EditKey::IfMissing::refuse)
        return fail(ErrorCode::not_found, "there is no partition with the key {}", key);

    const std::vector<config::Selector> added = selectors_of(change.added);
    WEFT_TRY(draft.name_members(key, added));
    WEFT_TRY(draft.name_members(key, change.removed));
    if (key == default_partition && old != nullptr && !change.removed.empty()) {
        remove_from_default(change, *old, draft);
        return {};
    }
    if (draft.revision.origin == Origin::none) draft.revision.origin = Origin::api;
    if (old == nullptr) WEFT_TRY(work_in(CreatePartition{change.blank}, draft));
    const config::Partition before = old != nullptr ? *old : change.blank;
    std::vector<config::Selector> claims;
    if (!change.index0 || !change.is_its_own(before))
        claims = claimants_among(change.added, before, draft.directory());
    if (change.index0 == true) end_other_claims(change, draft);
    if (change.index0 == true && !before.index0) claims = added;
    const std::vector<config::Selector> leaving = leaving_ports(change, before, draft.directory());
    change_members(draft.revision, before, change.added, leaving, draft.directory(), claims);

    const config::Partition after = as_drafted(draft, key);
    if (after.mentions().empty() && !before.mentions().empty() && change.is_its_own(after)) {
        delete_partition(draft.revision, after);
        return {};
    }
    WEFT_TRY(adjust_settings(change, after, draft));
    if (leaving.empty()) draft.drop_if_no_change();
    return draft.check_memberships(key, change.added);
}

}  // namespace weft::policy
