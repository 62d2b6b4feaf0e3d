#include "partition/intent.hpp"

#include <algorithm>

#include "fabric/changes.hpp"

namespace weft::partition {
namespace {

using config::Partition;
using config::Selector;

// What lies between the start and the end that the two lists have in common.
template <class Item>
void add_differences(const std::vector<Item>& before, const std::vector<Item>& after, const auto& selector_of,
                     MemberDelta& delta) {
    const auto [old_first, new_first] = std::ranges::mismatch(before, after);
    const auto [old_last, new_last] = std::mismatch(before.rbegin(), std::reverse_iterator{old_first},
                                                    after.rbegin(), std::reverse_iterator{new_first});
    std::transform(old_first, old_last.base(), std::back_inserter(delta.dropped), selector_of);
    std::transform(new_first, new_last.base(), std::back_inserter(delta.added), selector_of);
}

bool add_differences(const Partition& before, const Partition& after, MemberDelta& delta) {
    add_differences(before.members, after.members, std::mem_fn(&config::Member::ports), delta);
    add_differences(before.index0_members, after.index0_members, std::identity{}, delta);
    return before.except == after.except && before.in_order == after.in_order;
}

void add_to_index(MemberIndex& index, const Intent& intent, PKey key, const Selector& selector) {
    if (is_keyword(selector)) index.with_keywords.insert(key);
    for (const HostDirectory* names : {&intent.hosts, &intent.doubts.namesakes}) {
        for (const Guid port : guids_of(selector, *names)) {
            std::vector<PKey>& keys = index.by_port[port];
            if (std::ranges::count(keys, key) == 0) keys.push_back(key);
        }
    }
}

MemberIndex index_of(const Intent& intent) {
    MemberIndex index;
    for (const Partition& partition : intent.policy.partitions) {
        for (const Selector& selector : partition.selectors())
            add_to_index(index, intent, partition.pkey, selector);
    }
    return index;
}

MemberIndex index_after(const MemberDelta& delta, MemberIndex index, const Intent& intent) {
    for (const config::PartitionChange& change : changed_partitions(delta.before, delta.after)) {
        MemberDelta own;
        const Partition absent;
        add_differences(change.before != nullptr ? *change.before : absent,
                        change.after != nullptr ? *change.after : absent, own);
        for (const Selector& selector : own.added) add_to_index(index, intent, change.key(), selector);
    }
    return index;
}

}  // namespace

std::vector<Guid> MemberDelta::ports(const HostDirectory& hosts) const {
    std::vector<Guid> all;
    for (const std::vector<Selector>* selectors : {&dropped, &added}) {
        for (const Selector& selector : *selectors)
            std::ranges::copy(guids_of(selector, hosts), std::back_inserter(all));
    }
    return all;
}

std::optional<MemberDelta> member_delta(const config::Policy& before, const config::Policy& after) {
    MemberDelta delta;
    std::set<PKey> keys;
    for (const config::PartitionChange& change : changed_partitions(before, after)) {
        keys.insert(change.key());
        const Partition absent;
        const Partition& old = change.before != nullptr ? *change.before : absent;
        const Partition& now = change.after != nullptr ? *change.after : absent;
        // With other settings, each member may fare differently.
        const bool names_its_ports = change.keeps_settings() ? add_differences(old, now, delta)
                                                             : add_differences(old, absent, delta) &&
                                                                   add_differences(absent, now, delta);
        const bool replaces_the_implied_one = change.key() == default_partition && !change.keeps_settings();
        if (!names_its_ports || replaces_the_implied_one) return std::nullopt;
    }
    if (std::ranges::any_of(delta.dropped, config::is_keyword) ||
        std::ranges::any_of(delta.added, config::is_keyword))
        return std::nullopt;
    if (keys.empty()) return delta;

    const auto has_changed = [&](const Partition& partition) { return keys.contains(partition.pkey); };
    delta.before = {before.partitions.only(has_changed)};
    delta.after = {after.partitions.only(has_changed)};
    return delta;
}

std::optional<MemberDelta> member_delta(const Intent& before, const Intent& after) {
    if (!before.index || !after.index || before.is_on_hold || after.is_on_hold) return std::nullopt;
    if (&before == &after) return MemberDelta{};
    if (before.hosts != after.hosts || before.doubts != after.doubts) return std::nullopt;
    return member_delta(before.policy, after.policy);
}

Intent with_index(Intent intent, const Intent* earlier) {
    intent.index = earlier != nullptr ? earlier->index : nullptr;
    const std::optional<MemberDelta> delta = intent.index ? member_delta(*earlier, intent) : std::nullopt;
    intent.index = std::make_shared<const MemberIndex>(delta ? index_after(*delta, *intent.index, intent)
                                                             : index_of(intent));
    return intent;
}

config::Policy partitions_bearing_on(const Intent& intent, std::span<const Guid> ports) {
    if (!intent.index) return intent.policy;
    std::vector<bool> is_wanted(default_partition.value() + 1U);
    is_wanted.back() = true;
    for (const PKey key : intent.index->with_keywords) is_wanted[key.base().value()] = true;
    for (const Guid port : ports) {
        const auto found = intent.index->by_port.find(port);
        if (found == intent.index->by_port.end()) continue;
        for (const PKey key : found->second) is_wanted[key.base().value()] = true;
    }
    return {intent.policy.partitions.only(
        [&](const Partition& one) { return is_wanted[one.pkey.base().value()]; })};
}

fabric::PortList links_of(std::span<const Guid> ports, const fabric::Fabric& fabric) {
    fabric::PortList found;
    for (const Guid guid : ports) {
        if (const auto port = fabric.find_end_port(guid)) found.push_back(*port);
    }
    return with_peers(fabric, std::move(found));
}

fabric::PortList links_affected(const MemberDelta& delta, const Intent& intent,
                                const fabric::Fabric& fabric) {
    std::vector<Guid> ports = delta.ports(intent.hosts);
    for (const auto& [occupant, holder] : intent.doubts.on_cable_of) ports.push_back(occupant);
    return links_of(ports, fabric);
}

}  // namespace weft::partition
