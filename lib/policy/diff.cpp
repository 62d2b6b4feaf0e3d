#include "policy/diff.hpp"

#include <algorithm>
#include <set>

#include "base/sharing.hpp"
#include "base/text.hpp"
#include "config/host_folding.hpp"
#include "config/partition_lookup.hpp"
#include "config/values.hpp"

namespace weft::policy {
namespace {

using config::Keyword;
using config::Partition;
using config::Selector;
using partition::HostDirectory;

bool selects_every_host(const Selector& selector) {
    return selector == Selector{Keyword::all} || selector == Selector{Keyword::hosts};
}

Partition settings_of(const Partition& partition) {
    return {.exclusive = partition.exclusive,
            .index0 = partition.index0,
            .ipoib = partition.ipoib,
            .service_level = partition.service_level,
            .bandwidth_percent = partition.bandwidth_percent,
            .multicast = partition.multicast,
            .labels = partition.labels};
}

// A claim that comes or goes with its member is part of that change.
bool claims_on_index0_differ(const Partition& before, const Partition& after, const HostDirectory& hosts) {
    if (before.index0_members == after.index0_members) return false;
    const auto claimants = [&](const Partition& partition) {
        std::set<Selector> ports;
        for (const Selector& selector : partition.index0_members)
            std::ranges::move(ports_of(selector, hosts), std::inserter(ports, ports.end()));
        return ports;
    };
    std::vector<Selector> changed;
    std::ranges::set_symmetric_difference(claimants(before), claimants(after), std::back_inserter(changed));
    const Levels old_levels{before, hosts};
    const Levels new_levels{after, hosts};
    return std::ranges::any_of(
        changed, [&](const Selector& port) { return old_levels.of(port) == new_levels.of(port); });
}

// A host is named as the policies name it, unless its ports fare differently.
std::vector<MemberChange> member_changes(const Partition& before, const Partition& after,
                                         const HostDirectory& hosts) {
    std::set<Selector, std::greater<>> names_first;
    for (const Partition* partition : {&before, &after}) {
        for (const config::Member& member : partition->mentions()) names_first.insert(member.ports);
        names_first.insert(partition->except.begin(), partition->except.end());
    }
    const Levels old_levels{before, hosts};
    const Levels new_levels{after, hosts};
    std::set<Selector> seen;
    std::vector<MemberChange> changes;
    for (const Selector& selector : names_first) {
        const std::vector<Selector> ports = ports_of(selector, hosts);
        std::vector<MemberChange> each;
        for (const Selector& port : ports) {
            MemberChange change{port, old_levels.of(port), new_levels.of(port)};
            if (seen.insert(port).second && change.before != change.after) each.push_back(std::move(change));
        }
        const auto is_like_first = [&](const MemberChange& change) {
            return change.before == each.front().before && change.after == each.front().after;
        };
        if (each.size() == ports.size() && std::ranges::all_of(each, is_like_first))
            each = {{selector, each.front().before, each.front().after}};
        std::ranges::move(each, std::back_inserter(changes));
    }
    std::ranges::reverse(changes);
    return changes;
}

}  // namespace

std::vector<Selector> ports_of(const Selector& selector, const HostDirectory& hosts) {
    const std::span<const Guid> guids = partition::guids_of(selector, hosts);
    return guids.empty() ? std::vector{selector} : std::vector<Selector>{guids.begin(), guids.end()};
}

Levels::Levels(const Partition& partition, const HostDirectory& hosts) {
    for (const config::Member& member : partition.members) {
        if (selects_every_host(member.ports)) of_any_host_ = std::max(of_any_host_, {member.membership});
        for (const Selector& port : ports_of(member.ports, hosts))
            levels_[port] = std::max(levels_[port], {member.membership});
    }
    for (auto& [port, level] : levels_) {
        if (!std::holds_alternative<Keyword>(port)) level = std::max(level, of_any_host_);
    }
    const auto overrule = [&](const Selector& selector, Level level) {
        if (selects_every_host(selector)) {
            std::erase_if(levels_,
                          [](const auto& entry) { return !std::holds_alternative<Keyword>(entry.first); });
            of_any_host_ = level;
        }
        for (const Selector& port : ports_of(selector, hosts)) levels_[port] = level;
    };
    for (const config::Member& step : partition.in_order) overrule(step.ports, step.membership);
    for (const Selector& selector : partition.except) overrule(selector, std::nullopt);
}

Level Levels::of(const Selector& port) const {
    auto found = levels_.find(port);
    if (found == levels_.end() && !std::holds_alternative<Keyword>(port)) return of_any_host_;
    if (found == levels_.end()) found = levels_.find(Keyword::all);
    return found != levels_.end() ? found->second : std::nullopt;
}

Diff diff(const config::Policy& before, const config::Policy& after, const HostDirectory& hosts) {
    const Partition absent;
    Diff changes;
    for (const config::PartitionChange& pair : changed_partitions(before, after)) {
        const Partition* old = pair.before != nullptr ? pair.before : &absent;
        const Partition* now = pair.after != nullptr ? pair.after : &absent;
        PartitionDiff change{pair.key(), old->name, now->name};
        change.settings_differ =
            old != &absent && now != &absent &&
            (settings_of(*old) != settings_of(*now) || claims_on_index0_differ(*old, *now, hosts));
        if (now != &absent) change.members = member_changes(*old, *now, hosts);
        if (!change.is_empty()) changes.push_back(std::move(change));
    }
    if (have_same_value(before.qos, after.qos)) return changes;
    if (changes.empty() || changes.back().pkey != default_partition) {
        const std::string name =
            partition_with_key(partition::with_default_partition(after), default_partition)->name;
        changes.push_back({default_partition, name, name});
    }
    changes.back().qos_differs = true;
    return changes;
}

std::vector<std::string> describe(const PartitionDiff& change) {
    const std::string& name = change.name_after;
    std::vector<std::string> lines;
    if (change.is_deletion()) return {fmt::format("delete {} ({})", change.name_before, change.pkey)};
    if (change.is_creation()) {
        lines.push_back(fmt::format("create {} ({})", name, change.pkey));
    } else if (change.name_before != name) {
        lines.push_back(fmt::format("rename {} ({}) to {}", change.name_before, change.pkey, name));
    }
    if (change.settings_differ) lines.push_back("change the settings of " + name);
    if (change.qos_differs) lines.emplace_back("change the QoS rules or lane tables");
    std::map<Level, std::vector<Selector>> by_level;
    for (const MemberChange& member : change.members) by_level[member.after].push_back(member.ports);
    for (const auto& [level, members] : by_level) {
        const std::string all = printable(listed(config::fold_selectors(members), most_members_named));
        lines.push_back(level ? fmt::format("add {} ({}) to {}", all, config::to_string(*level), name)
                              : fmt::format("remove {} from {}", all, name));
    }
    return lines;
}

std::vector<std::string> describe(const Diff& changes) {
    std::vector<std::string> lines;
    for (const PartitionDiff& change : changes)
        std::ranges::move(describe(change), std::back_inserter(lines));
    return lines;
}

}  // namespace weft::policy
