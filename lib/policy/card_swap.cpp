#include "policy/card_swap.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "config/partition_lookup.hpp"
#include "policy/edits.hpp"
#include "policy/port_set.hpp"

namespace weft::policy {
namespace {

bool holds_pin(const Pins& pins, const Pin& pin) {
    const auto found = pins.find(pin.port);
    return found != pins.end() && found->second.trusted && found->second.name == pin.name;
}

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
    change_members(revision, partition, added, removed, hosts);
}

}  // namespace

std::vector<CardSwap> find_card_swaps(const Pins& before, const Pins& after, const fabric::Fabric& fabric) {
    std::map<std::string, CardSwap> by_name;
    for (const auto& [port, pin] : before) {
        if (pin.trusted && !holds_pin(after, pin) && !fabric.find_end_port(port))
            by_name.try_emplace(pin.name, CardSwap{pin.name}).first->second.old_ports.push_back(port);
    }
    for (const auto& [port, pin] : after) {
        const auto swap = by_name.find(pin.name);
        if (swap != by_name.end() && pin.trusted && !holds_pin(before, pin))
            swap->second.new_ports.push_back(port);
    }
    std::vector<CardSwap> swaps;
    for (auto& [name, swap] : by_name) {
        if (!swap.new_ports.empty()) swaps.push_back(std::move(swap));
    }
    return swaps;
}

std::optional<std::string> pass_on_memberships(const CardSwap& swap, const config::Policy& in_force,
                                               Revision& revision, const HostDirectory& hosts) {
    const bool can_be_paired = swap.old_ports.size() == swap.new_ports.size();
    std::vector<std::string> names;
    for (const config::Partition& partition : in_force.partitions) {
        const auto is_out = [&](Guid port) { return is_kept_out(port, partition, revision.edits, hosts); };
        const auto is_listed = [&](Guid port) { return is_out(port) || membership_by_guid(port, partition); };
        if (std::ranges::none_of(swap.old_ports, is_listed)) continue;
        names.push_back(partition.name);
        if (can_be_paired) {
            for (std::size_t index = 0; index < swap.old_ports.size(); ++index)
                pass_on(swap.old_ports[index], swap.new_ports[index], partition, revision, hosts);
        } else if (std::ranges::any_of(swap.old_ports, is_out)) {
            const std::vector<config::Selector> all{swap.new_ports.begin(), swap.new_ports.end()};
            change_members(revision, partition, {}, all, hosts);
        }
    }
    if (names.empty()) return std::nullopt;
    if (can_be_paired) {
        return fmt::format("in {}, what was said of {}'s old card by GUID now holds for its new one",
                           listed(names), swap.name);
    }
    return fmt::format("{} had {} and has {}, so of what {} said by GUID, only exceptions pass on", swap.name,
                       counted(swap.old_ports.size(), "other port"),
                       counted(swap.new_ports.size(), "new one"), listed(names));
}

}  // namespace weft::policy
