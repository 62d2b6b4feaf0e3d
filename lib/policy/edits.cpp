#include "policy/edits.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "config/partition_lookup.hpp"

namespace weft::policy {
namespace {

using config::Keyword;
using config::Member;
using config::Partition;
using config::Policy;
using config::Selector;

// Deletions that hide nothing in the files as they are.
constexpr std::size_t most_spare_deletions = 256;
// Of one partition, the latest removals that stay even if they hide nothing.
constexpr std::size_t most_spare_removals = 1024;

bool is_same(const Partition& one, const Partition& other) {
    return one.pkey == other.pkey && one.name == other.name;
}

bool has_keywords(const Partition& partition) {
    return std::ranges::any_of(partition.mentions(), config::is_keyword, &Member::ports);
}

Policy without_amendments(const Policy& base, const Edits& edits) {
    std::unordered_set<std::string_view> deleted_names;
    std::set<PKey> deleted_keys;
    for (const Partition& gone : edits.deleted.partitions) {
        deleted_names.insert(gone.name);
        deleted_keys.insert(gone.pkey);
    }
    Policy policy = partition::with_default_partition(base);
    policy.partitions.erase_if([&](const Partition& partition) {
        return partition.pkey != default_partition &&
               (deleted_keys.contains(partition.pkey) || deleted_names.contains(partition.name));
    });
    policy.partitions.splice(policy.partitions.size(), 0, edits.created.partitions);
    return policy;
}

std::vector<Member> without(const PortSet& ports, std::span<const Member> members) {
    std::vector<Member> left;
    for (const Member& member : members) {
        for (Selector& selector : ports.what_is_left_of(member.ports))
            left.push_back({std::move(selector), member.membership});
    }
    return left;
}

std::vector<Selector> without(const PortSet& ports, std::span<const Selector> selectors) {
    std::vector<Selector> left;
    for (const Selector& selector : selectors)
        std::ranges::move(ports.what_is_left_of(selector), std::back_inserter(left));
    return left;
}

// Afterwards the lists say of each port given only what `added` says, or nothing.
void restate(Partition& partition, std::span<const Member> added, std::span<const Selector> removed,
             std::span<const Selector> at_index0, const HostDirectory& hosts) {
    PortSet touched{hosts};
    for (const Member& member : added) touched.add(member.ports);
    partition.except = without(touched, partition.except);
    for (const Selector& selector : removed) touched.add(selector);
    std::vector<Member>& last_word = partition.in_order.empty() ? partition.members : partition.in_order;
    partition.members = without(touched, partition.members);
    partition.in_order = without(touched, partition.in_order);
    last_word.insert(last_word.end(), added.begin(), added.end());
    partition.index0_members = without(touched, partition.index0_members);
    partition.index0_members.insert(partition.index0_members.end(), at_index0.begin(), at_index0.end());
}

void add_exceptions(Partition& partition, std::span<const Selector> removed) {
    std::set<Selector> present{partition.except.begin(), partition.except.end()};
    for (const Selector& selector : removed) {
        if (present.insert(selector).second) partition.except.push_back(selector);
    }
}

void amend(Partition& partition, const Partition& amendment, const HostDirectory& hosts) {
    restate(partition, amendment.members, amendment.except, amendment.index0_members, hosts);
    if (!has_keywords(partition)) return;
    // A keyword would select the port again. One that was itself removed is simply gone.
    std::vector<Selector> ports = amendment.except;
    std::erase_if(ports, config::is_keyword);
    add_exceptions(partition, ports);
}

// `reusable` gives a partition that is amended already as a list of one, or else an empty list.
Policy with_amendments(Policy policy, const Policy& amendments, const HostDirectory& hosts,
                       const auto& reusable) {
    std::unordered_map<std::uint16_t, const Partition*> by_key;
    for (const Partition& amendment : amendments.partitions)
        by_key.emplace(amendment.pkey.value(), &amendment);
    for (std::size_t at = 0; at < policy.partitions.size() && !by_key.empty(); ++at) {
        const auto found = by_key.find(policy.partitions[at].pkey.value());
        if (found == by_key.end() || !is_same(*found->second, policy.partitions[at])) continue;
        config::PartitionList amended = reusable(*found->second);
        if (amended.empty()) {
            Partition partition = policy.partitions[at];
            amend(partition, *found->second, hosts);
            amended.push_back(std::move(partition));
        }
        policy.partitions.splice(at, 1, amended);
        by_key.erase(found);
    }
    return policy;
}

void forget_additions_that_are_said(Partition& amendment, const Partition& written,
                                    const HostDirectory& hosts) {
    // Where order matters, a line can be overruled by a later one.
    if (!written.in_order.empty()) return;
    std::map<Selector, config::Membership> said;
    for (const Member& member : written.members)
        said[member.ports] = std::max(said[member.ports], member.membership);
    PortSet excepted{hosts};
    for (const Selector& selector : written.except) excepted.add(selector);
    const std::set<Selector> claims_said{written.index0_members.begin(), written.index0_members.end()};
    std::set<Selector> claims{amendment.index0_members.begin(), amendment.index0_members.end()};
    std::erase_if(amendment.members, [&](const Member& member) {
        const auto found = said.find(member.ports);
        const bool is_said = found != said.end() && found->second == member.membership &&
                             !excepted.overlaps(member.ports) &&
                             claims.contains(member.ports) == claims_said.contains(member.ports);
        if (is_said) claims.erase(member.ports);
        return is_said;
    });
    std::erase_if(amendment.index0_members, [&](const Selector& member) { return !claims.contains(member); });
}

void forget_removals_that_are_said(Partition& amendment, const Partition& written,
                                   const HostDirectory& hosts) {
    PortSet listed{hosts};
    for (const Member& member : written.mentions()) listed.add(member.ports);
    const std::set<Selector> excepted{written.except.begin(), written.except.end()};
    const bool selects_unlisted_ports = has_keywords(written) || has_keywords(amendment);
    std::erase_if(amendment.except, [&](const Selector& selector) {
        if (is_keyword(selector)) return !listed.overlaps(selector);
        return excepted.contains(selector) || (!selects_unlisted_ports && !listed.may_overlap(selector));
    });
}

void forget_old_spare_removals(Partition& amendment, std::size_t kept, const Partition& written,
                               const HostDirectory& hosts) {
    std::vector<Selector>& removals = amendment.except;
    if (removals.size() <= kept) return;
    const std::vector<Selector> latest{removals.end() - static_cast<std::ptrdiff_t>(kept), removals.end()};
    removals.resize(removals.size() - kept);
    forget_removals_that_are_said(amendment, written, hosts);
    removals.insert(removals.end(), latest.begin(), latest.end());
}

}  // namespace

bool shares_name_or_key(const Partition& one, const Partition& other) {
    return one.name == other.name || one.pkey == other.pkey;
}

bool has_name_or_key_of(const Policy& policy, const Partition& partition) {
    return std::ranges::any_of(policy.partitions,
                               [&](const Partition& other) { return shares_name_or_key(partition, other); });
}

bool says_nothing(const Partition& amendment) {
    return amendment.members.empty() && amendment.except.empty();
}

void forget_what_is_said(Partition& amendment, const Partition& written, const HostDirectory& hosts) {
    forget_additions_that_are_said(amendment, written, hosts);
    forget_removals_that_are_said(amendment, written, hosts);
}

void forget_ports(Partition& edit, const PortSet& ports, bool keeps_exceptions) {
    edit.members = without(ports, edit.members);
    edit.index0_members = without(ports, edit.index0_members);
    if (!keeps_exceptions) edit.except = without(ports, edit.except);
}

Policy combine(const Policy& base, const Edits& edits, const HostDirectory& hosts) {
    const auto none = [](const Partition& /*amendment*/) { return config::PartitionList{}; };
    return with_amendments(without_amendments(base, edits), edits.amended, hosts, none);
}

Policy recombine(const Revision& revision, const PolicyInForce& earlier) {
    const Revision& old = earlier.revision;
    const Policy unamended = without_amendments(revision.base, revision.edits);
    std::set<PKey> changed;
    for (const auto& [before, after] : {std::pair{without_amendments(old.base, old.edits), unamended},
                                        std::pair{old.edits.amended, revision.edits.amended}}) {
        for (const config::PartitionChange& change : changed_partitions(before, after))
            changed.insert(change.key());
    }
    const config::PartitionList& in_force = earlier.intent.policy.partitions;
    std::size_t next = 0;
    // Partitions seldom change their order, so one walk finds them all.
    const auto reusable = [&](const Partition& amendment) {
        if (changed.contains(amendment.pkey)) return config::PartitionList{};
        while (next < in_force.size() && in_force[next].pkey != amendment.pkey) ++next;
        return in_force.slice(next, next < in_force.size() ? 1 : 0);
    };
    return with_amendments(unamended, revision.edits.amended, earlier.intent.hosts, reusable);
}

void change_members(Revision& revision, const Partition& partition, std::span<const Member> added,
                    std::span<const Selector> removed, const HostDirectory& hosts,
                    std::span<const Selector> at_index0) {
    config::PartitionList& amendments = revision.edits.amended.partitions;
    // The same name or key may have been another partition's, whose amendments are of no use now.
    amendments.erase_if(
        [&](const Partition& old) { return shares_name_or_key(old, partition) && !is_same(old, partition); });
    const auto found = std::ranges::find(amendments, partition.pkey, &Partition::pkey);
    const bool is_new = found == amendments.end();
    Partition amendment = is_new ? Partition{.name = partition.name, .pkey = partition.pkey} : *found;
    restate(amendment, added, removed, at_index0, hosts);
    add_exceptions(amendment, removed);

    // Or taking the port out of the file later would not take it out of the partition. The latest removals
    // are kept until the files change, since an export made before them may be about to be loaded.
    const Policy unamended = without_amendments(revision.base, revision.edits);
    const auto is_it = [&](const Partition& other) { return is_same(partition, other); };
    const Partition& written = *std::ranges::find_if(unamended.partitions, is_it);
    forget_additions_that_are_said(amendment, written, hosts);
    forget_old_spare_removals(amendment, std::max(most_spare_removals, removed.size()), written, hosts);
    amendments.splice(found - amendments.begin(), is_new ? 0 : 1, {amendment});
    amendments.erase_if(says_nothing);
}

bool was_left_open(const PolicyInForce& policy) {
    if (policy.revision.origin != Origin::api) return false;
    const Levels levels{*partition_with_key(policy.intent.policy, default_partition), {}};
    return levels.of(Guid{}) > config::Membership::limited;
}

std::vector<Selector> claimants_among(std::span<const Member> members, const Partition& partition,
                                      const HostDirectory& hosts) {
    PortSet claimed{hosts};
    for (const Selector& selector : partition.index0_members) claimed.add(selector);
    std::vector<Selector> claimants;
    for (const Member& member : members) {
        const std::vector<Selector> others = claimed.what_is_left_of(member.ports);
        if (others.empty()) claimants.push_back(member.ports);
        if (others.empty() || others == std::vector{member.ports}) continue;
        std::ranges::copy_if(ports_of(member.ports, hosts), std::back_inserter(claimants),
                             [&](const Selector& port) { return claimed.overlaps(port); });
    }
    return claimants;
}

void set_levels(Revision& revision, const Partition& partition, std::span<const MemberChange> changes,
                const HostDirectory& hosts) {
    std::vector<Member> added;
    std::vector<Selector> removed;
    for (const MemberChange& change : changes) {
        if (change.after) added.push_back({change.ports, *change.after});
        if (!change.after) removed.push_back(change.ports);
    }
    change_members(revision, partition, added, removed, hosts, claimants_among(added, partition, hosts));
    const Levels levels{*partition_with_key(combine(revision.base, revision.edits, hosts), partition.pkey),
                        hosts};
    removed.clear();
    for (const Member& member : added) {
        if (levels.of(ports_of(member.ports, hosts).front()) > member.membership)
            removed.push_back(member.ports);
    }
    if (!removed.empty()) change_members(revision, partition, {}, removed, hosts);
}

void delete_partition(Revision& revision, const Partition& partition) {
    Edits& edits = revision.edits;
    const auto is_it = [&](const Partition& other) { return is_same(partition, other); };
    edits.created.partitions.erase_if(is_it);
    edits.amended.partitions.erase_if(is_it);
    // Also of one that the API made, which an export may be about to bring back.
    if (has_name_or_key_of(edits.deleted, partition)) return;
    config::PartitionList& deleted = edits.deleted.partitions;
    if (deleted.size() >= revision.base.partitions.size() + most_spare_deletions) {
        const auto spare = std::ranges::find_if(
            deleted, [&](const Partition& gone) { return !has_name_or_key_of(revision.base, gone); });
        if (spare != deleted.end()) deleted.splice(spare - deleted.begin(), 1, {});
    }
    deleted.push_back({.name = partition.name, .pkey = partition.pkey});
}

std::vector<Partition> hidden_partitions(const Revision& revision) {
    std::vector<Partition> hidden;
    std::ranges::copy_if(revision.base.partitions, std::back_inserter(hidden),
                         [&](const Partition& partition) {
                             return partition.pkey != default_partition &&
                                    has_name_or_key_of(revision.edits.deleted, partition);
                         });
    return hidden;
}

}  // namespace weft::policy
