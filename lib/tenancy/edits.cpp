#include "tenancy/edits.hpp"

#include <algorithm>
#include <set>

#include "tenancy/port_set.hpp"

namespace weft::tenancy {
namespace {

using config::Keyword;
using config::Member;
using config::Partition;
using config::Policy;
using config::Selector;

bool is_same(const Partition& one, const Partition& other) {
    return one.name == other.name && one.pkey == other.pkey;
}

bool is_akin(const Partition& one, const Partition& other) {
    return one.name == other.name || one.pkey == other.pkey;
}

bool is_keyword(const Selector& selector) {
    return std::holds_alternative<Keyword>(selector);
}

bool has_keywords(const Partition& partition) {
    return std::ranges::any_of(partition.mentions(), is_keyword, &Member::ports);
}

Partition* find_same(Policy& policy, const Partition& partition) {
    const auto found = std::ranges::find_if(
        policy.partitions, [&](const Partition& other) { return is_same(partition, other); });
    return found == policy.partitions.end() ? nullptr : &*found;
}

std::vector<Member> without(const PortSet& ports, std::span<const Member> members) {
    std::vector<Member> left;
    for (const Member& member : members) {
        for (Selector& selector : ports.what_is_left_of(member.ports)) left.push_back({std::move(selector), member.membership});
    }
    return left;
}

// Afterwards the lists say of each port given only what `added` says, or nothing.
void restate(Partition& partition, std::span<const Member> added, std::span<const Selector> removed,
             const HostDirectory& hosts) {
    PortSet touched{hosts};
    for (const Member& member : added) touched.add(member.ports);
    std::vector<Selector> except;
    for (const Selector& selector : partition.except) {
        std::ranges::copy(touched.what_is_left_of(selector), std::back_inserter(except));
    }
    for (const Selector& selector : removed) touched.add(selector);
    std::vector<Member>& last_word = partition.in_order.empty() ? partition.members : partition.in_order;
    partition.members = without(touched, partition.members);
    partition.in_order = without(touched, partition.in_order);
    last_word.insert(last_word.end(), added.begin(), added.end());
    partition.except = std::move(except);
}

void add_exceptions(Partition& partition, std::span<const Selector> removed) {
    std::set<Selector> present{partition.except.begin(), partition.except.end()};
    for (const Selector& selector : removed) {
        if (present.insert(selector).second) partition.except.push_back(selector);
    }
}

void amend(Partition& partition, std::span<const Member> added, std::span<const Selector> removed,
           const HostDirectory& hosts) {
    restate(partition, added, removed, hosts);
    if (!has_keywords(partition)) return;
    // A keyword would select the port again. One that was itself removed is simply gone.
    std::vector<Selector> ports{removed.begin(), removed.end()};
    std::erase_if(ports, is_keyword);
    add_exceptions(partition, ports);
}

// What is left of an amendment once the file has caught up with some of it.
void forget_what_is_said(Partition& amendment, const Partition& written, const HostDirectory& hosts) {
    std::map<Selector, config::Membership> said;
    PortSet listed{hosts};
    for (const Member& member : written.members) {
        said[member.ports] = std::max(said[member.ports], member.membership);
    }
    for (const Member& member : written.in_order) said[member.ports] = member.membership;
    for (const auto& [selector, membership] : said) listed.add(selector);
    const std::set<Selector> excepted{written.except.begin(), written.except.end()};
    std::erase_if(amendment.members, [&](const Member& member) {
        const auto found = said.find(member.ports);
        return found != said.end() && found->second == member.membership && !excepted.contains(member.ports);
    });
    const bool selects_unlisted_ports = has_keywords(written);
    std::erase_if(amendment.except, [&](const Selector& selector) {
        if (is_keyword(selector)) return !said.contains(selector);
        return excepted.contains(selector) || (!selects_unlisted_ports && !listed.may_overlap(selector));
    });
}

}  // namespace

Policy combine(const Policy& base, const Edits& edits, const HostDirectory& hosts) {
    Policy policy = partition::with_default_partition(base);
    std::erase_if(policy.partitions, [&](const Partition& partition) {
        return partition.pkey != default_partition &&
               std::ranges::any_of(edits.deleted.partitions,
                                   [&](const Partition& gone) { return is_akin(gone, partition); });
    });
    for (const Partition& amendment : edits.amended.partitions) {
        if (Partition* partition = find_same(policy, amendment)) {
            amend(*partition, amendment.members, amendment.except, hosts);
        }
    }
    policy.partitions.insert(policy.partitions.end(), edits.created.partitions.begin(),
                             edits.created.partitions.end());
    return policy;
}

void change_members(Edits& edits, const Partition& partition, std::span<const Member> added,
                    std::span<const Selector> removed, const HostDirectory& hosts) {
    if (Partition* created = find_same(edits.created, partition)) {
        amend(*created, added, removed, hosts);
        return;
    }
    Partition* amendment = find_same(edits.amended, partition);
    if (amendment == nullptr) {
        amendment =
            &edits.amended.partitions.emplace_back(Partition{.name = partition.name, .pkey = partition.pkey});
    }
    restate(*amendment, added, removed, hosts);
    add_exceptions(*amendment, removed);
}

void delete_partition(Edits& edits, const Partition& partition) {
    const auto is_it = [&](const Partition& other) { return is_same(partition, other); };
    if (std::erase_if(edits.created.partitions, is_it) > 0) return;
    std::erase_if(edits.amended.partitions, is_it);
    edits.deleted.partitions.push_back({.name = partition.name, .pkey = partition.pkey});
}

Edits carry_over(const Edits& edits, const Policy& base, const HostDirectory& hosts) {
    Edits kept{.created = edits.created, .deleted = edits.deleted};
    std::erase_if(kept.deleted.partitions, [&](const Partition& gone) {
        return std::ranges::none_of(base.partitions,
                                    [&](const Partition& written) { return is_akin(gone, written); });
    });
    Policy written = combine(base, {.deleted = kept.deleted}, hosts);
    std::erase_if(kept.created.partitions,
                  [&](const Partition& made) { return find_same(written, made) != nullptr; });

    for (const Partition& partition : written.partitions) {
        Partition amendment{.name = partition.name, .pkey = partition.pkey};
        for (const Partition& old : edits.amended.partitions) {
            if (is_same(old, partition)) amendment.members = old.members;
            if (is_akin(old, partition)) add_exceptions(amendment, old.except);
        }
        if (amendment.members.empty() && amendment.except.empty()) continue;
        forget_what_is_said(amendment, partition, hosts);
        if (!amendment.members.empty() || !amendment.except.empty())
            kept.amended.partitions.push_back(std::move(amendment));
    }
    return kept;
}

}  // namespace weft::tenancy
