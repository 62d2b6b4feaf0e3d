#include "policy/hold.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "config/partition_lookup.hpp"
#include "config/values.hpp"
#include "policy/edits.hpp"

namespace weft::policy {
namespace {

using config::Keyword;
using config::Member;
using config::Membership;
using config::Partition;
using config::Selector;

// Anyone is a limited member of the default partition, and switches and managers are no tenants' hosts.
bool needs_confirming(const Partition& partition, const Member& member) {
    return (partition.pkey != default_partition || member.membership != Membership::limited) &&
           member.ports != Selector{Keyword::self} && member.ports != Selector{Keyword::switches};
}

std::string in_words(const Selector& member, const Partition& partition) {
    return fmt::format("{} in {}", printable(config::to_string(member)), partition.name);
}

std::vector<Selector> unconfirmed_in(const Partition& partition, const partition::TablesByPort& found,
                                     const HostDirectory& hosts) {
    std::vector<Selector> unconfirmed;
    for (const Member& member : partition.mentions()) {
        if (!needs_confirming(partition, member)) continue;
        std::vector<Selector> ports = ports_of(member.ports, hosts);
        const auto is_found = [&](const Selector& port) {
            return std::holds_alternative<Guid>(port) && found.contains(std::get<Guid>(port));
        };
        if (std::erase_if(ports, is_found) == 0) ports = {member.ports};
        std::ranges::move(ports, std::back_inserter(unconfirmed));
    }
    return unconfirmed;
}

// What it takes for the ports that were found to have the memberships that they were found with.
std::vector<MemberChange> differences(const Partition& partition, const partition::TablesByPort& found,
                                      const fabric::Fabric& fabric, const partition::Grants& grants,
                                      const HostDirectory& hosts) {
    const Levels listed{partition, hosts};
    std::vector<MemberChange> changes;
    for (const auto& [guid, table] : found) {
        const std::optional<fabric::PortIndex> port = fabric.find_end_port(guid);
        const Level held =
            partition::Grant{{table.entries().begin(), table.entries().end()}}.membership_of(partition.pkey);
        const Level granted = port ? grants.ports[*port].membership_of(partition.pkey) : listed.of(guid);
        const bool is_managers =
            port && partition.pkey == default_partition &&
            (fabric[*port].capabilities.has(wire::Capability::is_sm) || fabric[*port].is_listed_manager);
        if (held != granted && !is_managers && !(port && fabric.node_of(*port).is_switch()))
            changes.push_back({guid, granted, held});
    }
    return changes;
}

}  // namespace

void note_found_keys(partition::TablesByPort& found, const fabric::Snapshot& seen) {
    const fabric::Fabric& fabric = *seen.fabric;
    for (const fabric::PortIndex port : fabric.end_ports()) {
        const std::optional<fabric::PortIndex> peer = fabric[port].peer;
        const bool is_running =
            peer ? fabric[port].is_active() || fabric[*peer].is_active() : is_unicast(fabric[port].lid);
        const auto is_unread = [&](fabric::PortIndex one) {
            return std::ranges::binary_search(seen.unread_keys, one);
        };
        const bool is_read = !is_unread(peer && fabric[*peer].enforces_partitions ? *peer : port);
        if (is_running && is_read && !found.contains(fabric[port].guid))
            found.emplace(fabric[port].guid, partition::usable_keys(seen, port));
    }
}

config::Policy policy_on_hold(const partition::TablesByPort& found, const config::Policy& own) {
    config::Policy held{.qos = own.qos};
    const config::Policy of_ports = partition::policy_of_tables(found);
    for (Partition partition : own.partitions) {
        const Partition* members = partition_with_key(of_ports, partition.pkey);
        const Partition& listed = members != nullptr ? *members : Partition{};
        partition.members = listed.members;
        partition.except = listed.except;
        partition.index0 = listed.index0;
        partition.in_order.clear();
        partition.index0_members.clear();
        partition.exclusive = false;
        held.partitions.push_back(std::move(partition));
    }
    for (const Partition& partition : of_ports.partitions) {
        // Its hosts may be running IPoIB.
        Partition with_ipoib = partition;
        with_ipoib.ipoib.emplace();
        if (!has_name_or_key_of(held, partition)) held.partitions.push_back(std::move(with_ipoib));
    }
    return held;
}

std::vector<std::string> unconfirmed_members(const partition::Intent& intent, const fabric::Snapshot& seen,
                                             std::span<const fabric::LidLease> leases) {
    partition::TablesByPort found;
    note_found_keys(found, seen);
    const bool all_run = !leases.empty() && std::ranges::all_of(leases, [&](const fabric::LidLease& lease) {
        return found.contains(lease.port);
    });
    std::vector<std::string> words;
    for (const Partition& partition : intent.policy.partitions) {
        for (const Selector& member : unconfirmed_in(partition, found, intent.hosts)) {
            if (!all_run || !std::holds_alternative<Keyword>(member))
                words.push_back(in_words(member, partition));
        }
    }
    return words;
}

std::vector<std::string> accept_found_keys(Revision& revision, const partition::TablesByPort& found,
                                           const fabric::Fabric& fabric, const Hosts& known_hosts) {
    const HostDirectory& hosts = known_hosts.directory();
    const auto policy = [&] { return combine(revision.base, revision.edits, hosts); };
    const config::Policy own = policy();
    const partition::Grants granted = partition::resolve({own, hosts, known_hosts.doubts(own)}, fabric);
    std::vector<std::string> dropped;
    for (const Partition& partition : own.partitions) {
        std::vector<Selector> removed = unconfirmed_in(partition, found, hosts);
        std::vector<Member> added;
        if (partition.pkey == default_partition) {
            // Without the default partition a host cannot even reach the manager.
            const bool is_as_found = differences(partition, found, fabric, granted, hosts).empty();
            if (is_as_found)
                std::erase_if(removed,
                              [](const Selector& one) { return std::holds_alternative<Keyword>(one); });
            for (Selector& member : std::exchange(removed, {}))
                added.push_back({std::move(member), Membership::limited});
        }
        for (const Selector& member : removed) dropped.push_back(in_words(member, partition));
        for (const Member& member : added) dropped.push_back(in_words(member.ports, partition));
        if (!added.empty() || !removed.empty()) change_members(revision, partition, added, removed, hosts);
    }

    const config::Policy confirmed = policy();
    const partition::Grants left =
        partition::resolve({confirmed, hosts, known_hosts.doubts(confirmed)}, fabric);
    for (const Partition& partition : policy_on_hold(found, confirmed).partitions) {
        const Partition* known = partition_with_key(confirmed, partition.pkey);
        if (known == nullptr) {
            revision.edits.created.partitions.push_back(partition);
        } else if (const auto changes = differences(*known, found, fabric, left, hosts); !changes.empty()) {
            set_levels(revision, *known, changes, hosts);
        }
    }
    return dropped;
}

}  // namespace weft::policy
