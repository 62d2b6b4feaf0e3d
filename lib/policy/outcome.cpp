#include "policy/outcome.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.hpp"
#include "config/partition_lookup.hpp"
#include "config/policy_writer.hpp"
#include "fabric/changes.hpp"
#include "fabric/names.hpp"
#include "partition/lane_plan.hpp"
#include "policy/diff.hpp"
#include "policy/host_problems.hpp"

namespace weft::policy {
namespace {

using fabric::PKeyTable;
using partition::Intent;
using PartitionNames = std::map<PKey, std::string>;

PartitionNames names_in(const Intent* intent, const std::vector<Guid>& ports) {
    PartitionNames names;
    if (intent == nullptr) return names;
    const config::Policy policy = partitions_bearing_on(*intent, ports);
    for (const config::Partition& partition : policy.partitions) names[partition.pkey] = partition.name;
    return names;
}

KeyChange with_name(PKey key, const PartitionNames& names) {
    const auto found = names.find(key.base());
    return {key, found == names.end() ? "" : found->second};
}

std::vector<KeyChange> keys_only_in(std::span<const PKey> these, std::span<const PKey> others,
                                    const PartitionNames& names) {
    std::vector<KeyChange> changes;
    for (const PKey key : these) {
        if (key.is_valid() && std::ranges::find(others, key) == others.end())
            changes.push_back(with_name(key, names));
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
            moves.push_back(with_name(key, names));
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

// A host is named if none of it is up, and otherwise those of its cards that are down.
std::vector<std::string> what_is_down_of(const config::Selector& member, const Hosts& hosts,
                                         const fabric::Fabric& fabric) {
    const auto* name = std::get_if<config::HostName>(&member);
    const auto is_up = [&](Guid port) { return fabric.find_end_port(port).has_value(); };
    const Host* host = name != nullptr ? hosts.find(name->text) : nullptr;
    if (name == nullptr || std::ranges::none_of(hosts.ports_called(name->text), is_up))
        return {config::to_string(member)};
    std::set<Guid> replaced;
    for (const Guid port : hosts.ports_called(name->text)) {
        if (!is_up(port)) continue;
        const auto taken = hosts.taken_cables().find(port);
        replaced.insert(taken != hosts.taken_cables().end() ? taken->second : hosts.card(port).stands_in_for);
    }
    std::vector<std::string> down;
    for (const Guid port : host != nullptr ? host->ports : std::vector<Guid>{}) {
        if (!is_up(port) && !replaced.contains(port)) down.push_back(hosts.label_of(port));
    }
    return down;
}

std::vector<std::string> pending_members(const Intent& before, const Intent& after, const Hosts& hosts,
                                         const fabric::Fabric& fabric, const NamedMembers& named) {
    const std::set<Mention> absent = mentions_of_absent_ports(after, fabric);
    std::vector<Mention> changed;
    std::ranges::set_symmetric_difference(mentions_of_absent_ports(before, fabric), absent,
                                          std::back_inserter(changed));
    std::set<config::Selector> members;
    for (const Mention& mention : changed) members.insert(std::get<config::Selector>(mention));
    // A command that is repeated gives the same answer.
    for (const auto& [key, member] : named) {
        const auto* guid = std::get_if<Guid>(&member);
        if (guid != nullptr ? !fabric.find_end_port(*guid) : std::holds_alternative<config::HostName>(member))
            members.insert(member);
    }
    std::vector<std::string> pending;
    for (const config::Selector& member : members)
        std::ranges::move(what_is_down_of(member, hosts, fabric), std::back_inserter(pending));
    return pending;
}

// The running cards that may be a named host's, and do not fare as the policy says of that host.
std::vector<LeftOut> cards_left_out(const PolicyInForce& after, const fabric::Fabric& fabric,
                                    const NamedMembers& named) {
    const Hosts& hosts = *after.hosts;
    std::map<Guid, LeftOut> by_port;
    for (const auto& [key, member] : named) {
        const auto* name = std::get_if<config::HostName>(&member);
        const std::span<const Guid> own = partition::guids_of(member, after.intent.hosts);
        std::vector<Guid> doubtful;
        if (name != nullptr) doubtful = own.empty() ? hosts.claimants(name->text) : hosts.strays(name->text);
        std::ranges::copy_if(own, std::back_inserter(doubtful),
                             [&](Guid port) { return hosts.taken_cables().contains(port); });
        const config::Partition* partition =
            doubtful.empty() ? nullptr : partition_with_key(after.intent.policy, key);
        if (partition == nullptr) continue;
        const Level wanted =
            Levels{*partition, after.intent.hosts}.of(ports_of(member, after.intent.hosts).front());
        const partition::Grants granted =
            resolve(after.intent, fabric, partition::links_of(doubtful, fabric));
        std::erase_if(doubtful, [&, &key = key](Guid guid) {
            const std::optional<fabric::PortIndex> port = fabric.find_end_port(guid);
            return !port || granted.ports[*port].membership_of(key) == wanted;
        });
        for (const Guid guid : doubtful) {
            std::string host{name != nullptr ? name->text : hosts.name_of(guid)};
            if (host.empty()) host = "HOST";
            by_port.try_emplace(
                guid, LeftOut{host, guid, port_label(fabric, *fabric.find_end_port(guid)),
                              why_left_out(guid, host, hosts), how_to_admit(doubtful, host, hosts)});
        }
    }
    std::vector<LeftOut> left_out;
    left_out.reserve(by_port.size());
    for (auto& [guid, card] : by_port) left_out.push_back(std::move(card));
    return left_out;
}

void name_hosts(std::vector<PortChange>& changes, const Hosts& hosts, const fabric::Fabric& fabric) {
    for (PortChange& change : changes) {
        change.host = hosts.name_of(change.guid);
        if (change.host.empty()) continue;
        std::set<Guid> ports{change.guid};
        for (const std::vector<Guid>& more : {hosts.ports_called(change.host), hosts.claimants(change.host)})
            ports.insert(more.begin(), more.end());
        change.ports_of_host = std::ranges::count_if(ports, [&](Guid port) {
            return hosts.name_of(port) == change.host && fabric.find_end_port(port);
        });
    }
}

bool has_another_tenant_at_index0(const PKeyTable& before, const PKeyTable& after) {
    const auto tenant_in = [](const PKeyTable& table) {
        const PKey key = table.entries().empty() ? PKey{} : table.entries().front().base();
        return key == default_partition ? PKey{} : key;
    };
    return tenant_in(before).is_valid() && tenant_in(after).is_valid() &&
           tenant_in(before) != tenant_in(after);
}

std::vector<PortChange> port_changes(const Intent* before, const partition::Grants* running,
                                     const Intent& after, const partition::Grants& granted,
                                     const fabric::Snapshot& seen, const partition::PKeyIndexHistory& pasts) {
    const fabric::Fabric& fabric = *seen.fabric;
    const partition::KeyPlan plan = plan_keys(fabric, granted, *seen.keys, pasts);
    std::vector<Guid> guids(granted.end_ports.size());
    std::ranges::transform(granted.end_ports, guids.begin(),
                           [&](fabric::PortIndex port) { return fabric[port].guid; });
    const PartitionNames old_names = names_in(before, guids);
    const PartitionNames new_names = names_in(&after, guids);

    std::vector<PortChange> changes;
    for (const fabric::PortIndex port : granted.end_ports) {
        // Its table may still lag behind another caller's change.
        if (running != nullptr && running->ports[port] == granted.ports[port]) continue;
        const PKeyTable& held = (*seen.keys)[port];
        const std::span<const PKey> had =
            running != nullptr ? std::span<const PKey>{running->ports[port].keys} : held.entries();
        PortChange change{.guid = fabric[port].guid,
                          .gained = keys_only_in(granted.ports[port].keys, had, new_names),
                          .lost = keys_only_in(had, granted.ports[port].keys, old_names)};
        if (plan.tables[port] && fabric[port].is_active()) {
            change.moved = keys_that_move(held, *plan.tables[port], new_names);
            change.replaces_index0 = has_another_tenant_at_index0(held, *plan.tables[port]);
        }
        if (change.gained.empty() && change.lost.empty() && change.moved.empty()) continue;
        change.name = port_label(fabric, port);
        changes.push_back(std::move(change));
    }
    return changes;
}

}  // namespace

Result<Outcome> compare(const Intent* before, const PolicyInForce& policy, const fabric::Snapshot& seen,
                        const partition::PKeyIndexHistory& pasts, const NamedMembers& named) {
    const Intent& after = policy.intent;
    const fabric::Fabric& fabric = *seen.fabric;
    const auto delta = before != nullptr ? member_delta(*before, after) : std::nullopt;
    const fabric::PortList scope =
        delta ? partition::links_affected(*delta, after, fabric) : all_ports(fabric);
    const partition::Grants granted = resolve(after, fabric, scope);
    const auto earlier = before != nullptr ? std::optional{resolve(*before, fabric, scope)} : std::nullopt;
    const partition::Grants* running = earlier ? &*earlier : nullptr;
    WEFT_TRY(check_fit(fabric, granted, running));

    Outcome outcome{.ports = port_changes(before, running, after, granted, seen, pasts)};
    const auto ports_with_moves = static_cast<std::size_t>(
        std::ranges::count_if(outcome.ports, [](const PortChange& port) { return !port.moved.empty(); }));
    if (ports_with_moves > 0) {
        outcome.notes.push_back(fmt::format(
            "index0 moves live keys to another index on {}; programs that use those keys must be restarted",
            counted(ports_with_moves, "port")));
    }
    if (const std::size_t ports = std::ranges::count_if(outcome.ports, &PortChange::replaces_index0)) {
        outcome.notes.push_back(
            fmt::format("index 0 has another tenant's key on {}; stop the old tenant's programs, whose queue "
                        "pairs follow it",
                        counted(ports, "port")));
    }
    const auto lanes_of = [](const config::Policy& one) {
        return partition::plan_lanes(partition::virtual_fabrics_of(one), one.qos);
    };
    const Intent none;
    const Intent& old = before != nullptr ? *before : none;
    outcome.changes_lanes =
        !differ_only_in_members(old.policy, after.policy) && lanes_of(after.policy) != lanes_of(old.policy);
    if (outcome.changes_lanes && before != nullptr)
        outcome.notes.emplace_back("service levels or bandwidths change, on every port");
    outcome.pending = delta ? pending_members({delta->before, after.hosts}, {delta->after, after.hosts},
                                              *policy.hosts, fabric, named)
                            : pending_members(old, after, *policy.hosts, fabric, named);
    outcome.left_out = cards_left_out(policy, fabric, named);
    name_hosts(outcome.ports, *policy.hosts, fabric);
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
