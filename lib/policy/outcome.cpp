#include "policy/outcome.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.hpp"
#include "config/policy_writer.hpp"
#include "fabric/names.hpp"
#include "partition/lane_plan.hpp"

namespace weft::policy {
namespace {

using fabric::PKeyTable;
using partition::Intent;
using PartitionNames = std::map<PKey, std::string>;

PartitionNames names_in(const Intent* intent) {
    PartitionNames names;
    if (intent == nullptr) return names;
    for (const config::Partition& partition : intent->policy.partitions)
        names[partition.pkey] = partition.name;
    return names;
}

KeyChange named(PKey key, const PartitionNames& names) {
    const auto found = names.find(key.base());
    return {key, found == names.end() ? "" : found->second};
}

std::vector<KeyChange> keys_only_in(std::span<const PKey> these, std::span<const PKey> others,
                                    const PartitionNames& names) {
    std::vector<KeyChange> changes;
    for (const PKey key : these) {
        if (key.is_valid() && std::ranges::find(others, key) == others.end())
            changes.push_back(named(key, names));
    }
    return changes;
}

std::vector<KeyChange> keys_that_move(const PKeyTable& held, const PKeyTable& planned,
                                      const PartitionNames& names) {
    std::vector<KeyChange> moves;
    for (std::size_t index = 0; index < planned.entries().size(); ++index) {
        const PKey key = planned.at(index);
        const std::optional<std::size_t> old_index = held.index_of(held.key_for(key).value_or(PKey{}));
        if (old_index && held.at(index).base() != key.base() && planned.at(*old_index).base() != key.base()) {
            moves.push_back(named(key, names));
        }
    }
    return moves;
}

// What a policy says of each GUID and name: in which partition, and as what. An exception has no membership.
using Mention = std::tuple<config::Selector, PKey, std::optional<config::Membership>>;

std::set<Mention> mentions_of_absent_ports(const Intent& intent, const fabric::Fabric& fabric) {
    std::set<Mention> mentions;
    const auto add = [&](const config::Selector& selector, PKey key, std::optional<config::Membership> as) {
        const std::span<const Guid> guids = partition::guids_of(selector, intent.hosts);
        const auto is_here = [&](Guid guid) { return fabric.find_end_port(guid).has_value(); };
        if (std::holds_alternative<config::Keyword>(selector)) return;
        if (guids.empty() || !std::ranges::all_of(guids, is_here)) mentions.emplace(selector, key, as);
    };
    for (const config::Partition& partition : intent.policy.partitions) {
        for (const config::Member& member : partition.mentions())
            add(member.ports, partition.pkey, member.membership);
        for (const config::Selector& selector : partition.except) add(selector, partition.pkey, std::nullopt);
    }
    return mentions;
}

std::vector<std::string> pending_members(const Intent& before, const Intent& after,
                                         const fabric::Fabric& fabric) {
    std::vector<Mention> changed;
    std::ranges::set_symmetric_difference(mentions_of_absent_ports(before, fabric),
                                          mentions_of_absent_ports(after, fabric),
                                          std::back_inserter(changed));
    std::vector<std::string> pending;
    for (const Mention& mention : changed) {
        std::string member = config::to_string(std::get<config::Selector>(mention));
        if (pending.empty() || pending.back() != member) pending.push_back(std::move(member));
    }
    return pending;
}

}  // namespace

Result<Outcome> compare(const Intent* before, const Intent& after, const fabric::Snapshot& seen,
                        const partition::KeyPasts& pasts) {
    const fabric::Fabric& fabric = *seen.fabric;
    const partition::Grants granted = resolve(after, fabric);
    const auto running = before != nullptr ? std::optional{resolve(*before, fabric)} : std::nullopt;
    WEFT_TRY(check_fit(fabric, granted, running ? &*running : nullptr));

    const partition::KeyPlan plan = plan_keys(fabric, granted, *seen.keys, pasts);
    const PartitionNames old_names = names_in(before);
    const PartitionNames new_names = names_in(&after);
    Outcome outcome;
    std::size_t ports_with_moves = 0;
    for (const fabric::PortIndex port : fabric.end_ports()) {
        const PKeyTable& held = (*seen.keys)[port];
        const std::span<const PKey> had =
            running ? std::span<const PKey>{running->ports[port].keys} : held.entries();
        PortChange change{.guid = fabric[port].guid,
                          .gained = keys_only_in(granted.ports[port].keys, had, new_names),
                          .lost = keys_only_in(had, granted.ports[port].keys, old_names)};
        if (plan.tables[port] && fabric[port].is_active())
            change.moved = keys_that_move(held, *plan.tables[port], new_names);
        if (change.gained.empty() && change.lost.empty() && change.moved.empty()) continue;
        ports_with_moves += change.moved.empty() ? 0 : 1;
        change.name = port_label(fabric, port);
        outcome.ports.push_back(std::move(change));
    }
    if (ports_with_moves > 0) {
        outcome.notes.push_back(fmt::format(
            "a claim on index 0 moves live keys on {}; programs that use those keys must be restarted",
            counted(ports_with_moves, "port")));
    }
    const auto lanes_of = [](const config::Policy& policy) {
        return partition::plan_lanes(partition::virtual_fabrics_of(policy));
    };
    outcome.changes_lanes =
        lanes_of(after.policy) != lanes_of(before != nullptr ? before->policy : config::Policy{});
    if (outcome.changes_lanes)
        outcome.notes.emplace_back("service levels or bandwidths change, on every port");
    outcome.pending = pending_members(before != nullptr ? *before : Intent{}, after, fabric);
    return outcome;
}

void name_ports_that_left(Outcome& outcome, const fabric::Fabric& fabric) {
    const std::set<std::string> named{outcome.pending.begin(), outcome.pending.end()};
    for (const PortChange& port : outcome.ports) {
        if (!fabric.find_end_port(port.guid) && !named.contains(port.name))
            outcome.pending.push_back(port.name);
    }
}

}  // namespace weft::policy
