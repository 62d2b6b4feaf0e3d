#include "policy/card_swap.hpp"

#include <algorithm>
#include <ranges>

#include "base/text.hpp"
#include "config/partition_lookup.hpp"
#include "policy/edits.hpp"
#include "policy/port_set.hpp"

namespace weft::policy {
namespace {

// A removal through the API counts too: it may be all that keeps a host out that the files list by name.
bool is_kept_out(Guid port, const config::Partition& partition, const Edits& edits,
                 const HostDirectory& hosts) {
    PortSet excepted{hosts};
    for (const config::Partition* one : {&partition, partition_with_key(edits.amended, partition.pkey)}) {
        if (one == nullptr) continue;
        for (const config::Selector& selector : one->except) excepted.add(selector);
    }
    return excepted.overlaps(port);
}

std::optional<config::Membership> membership_by_guid(Guid port, const config::Partition& partition) {
    std::optional<config::Membership> found;
    for (const config::Member& member : partition.members) {
        if (member.ports == config::Selector{port}) found = std::max(found, {member.membership});
    }
    for (const config::Member& member : partition.in_order) {
        if (member.ports == config::Selector{port}) found = member.membership;
    }
    return found;
}

void pass_on(Guid old_port, Guid new_port, const config::Partition& partition, Revision& revision,
             const HostDirectory& hosts) {
    std::vector<config::Member> added;
    std::vector<config::Selector> removed;
    if (is_kept_out(old_port, partition, revision.edits, hosts)) {
        removed.emplace_back(new_port);
    } else if (const auto membership = membership_by_guid(old_port, partition)) {
        if (!is_kept_out(new_port, partition, revision.edits, hosts))
            added.push_back({new_port, *membership});
        // The old card may turn up in another tenant's host, where it must still reach the manager.
        if (partition.pkey == default_partition) {
            added.push_back({old_port, config::Membership::limited});
        } else {
            removed.emplace_back(old_port);
        }
    } else {
        return;
    }
    const bool claims_index0 = std::ranges::count(partition.index0_members, config::Selector{old_port}) > 0;
    change_members(revision, partition, added, removed, hosts,
                   claims_index0 ? std::vector<config::Selector>{new_port} : std::vector<config::Selector>{});
}

}  // namespace

std::vector<std::string> pass_on_memberships(const CardSwap& swap, const config::Policy& in_force,
                                             Revision& revision, const HostDirectory& hosts) {
    std::vector<std::string> passed_on;
    std::vector<std::string> unclear;
    for (const config::Partition& partition : in_force.partitions) {
        const auto is_out = [&](Guid port) { return is_kept_out(port, partition, revision.edits, hosts); };
        const auto is_listed = [&](Guid port) { return is_out(port) || membership_by_guid(port, partition); };
        if (std::ranges::any_of(swap.old_by_new | std::views::values, is_listed))
            passed_on.push_back(partition.name);
        for (const auto& [new_port, old_port] : swap.old_by_new)
            pass_on(old_port, new_port, partition, revision, hosts);
        if (swap.other_new_ports.empty() || std::ranges::none_of(swap.other_old_ports, is_listed)) continue;
        unclear.push_back(partition.name);
        const std::vector<config::Selector> all{swap.other_new_ports.begin(), swap.other_new_ports.end()};
        if (std::ranges::any_of(swap.other_old_ports, is_out))
            change_members(revision, partition, {}, all, hosts);
    }
    std::vector<std::string> notes;
    if (!passed_on.empty()) {
        notes.push_back(fmt::format("in {}, what was said of {}'s old card by GUID now holds for its new one",
                                    listed(passed_on), swap.name));
    }
    if (!unclear.empty()) {
        notes.push_back(fmt::format(
            "{} has {} down and {}, so only the `except` entries of {} are copied to the new GUIDs",
            swap.name, counted(swap.other_old_ports.size(), "port"),
            counted(swap.other_new_ports.size(), "new one"), listed(unclear)));
    }
    return notes;
}

}  // namespace weft::policy
