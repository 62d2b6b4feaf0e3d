#include "policy/confinement.hpp"

#include <algorithm>
#include <unordered_set>

#include "config/partition_lookup.hpp"
#include "policy/port_set.hpp"

namespace weft::policy {
namespace {

Failure fail_as_confined(const Draft& draft, std::string_view effect) {
    return fail(ErrorCode::permission_denied, "this would {}, and the token has only {}", effect,
                to_string(*draft.situation.allowed_keys));
}

// Those of which it is not known yet which ports or which host they are.
class Unresolved {
public:
    explicit Unresolved(const partition::Intent& intent) : hosts_(intent.hosts) {
        for (const auto& [name, ports] : hosts_) named_ports_.insert(ports.begin(), ports.end());
    }

    bool contains(const config::Selector& member) const {
        if (const Guid* guid = std::get_if<Guid>(&member)) return !named_ports_.contains(*guid);
        return !is_keyword(member) && partition::guids_of(member, hosts_).empty();
    }

private:
    const partition::HostDirectory& hosts_;
    std::unordered_set<Guid> named_ports_;
};

// A name and a GUID may turn out to be one host when that boots, and nothing is checked then.
Result<> check_unresolved(const Draft& draft, const partition::Intent& after,
                          std::span<const config::Selector> newcomers) {
    if (newcomers.empty()) return {};
    const Unresolved unresolved{after};
    PortSet added{after.hosts};
    for (const config::Selector& newcomer : newcomers) {
        if (unresolved.contains(newcomer)) added.add(newcomer);
    }
    for (const config::Partition& other : after.policy.partitions) {
        if (!other.exclusive || draft.may_change(other.pkey)) continue;
        for (const config::Member& member : other.mentions()) {
            if (unresolved.contains(member.ports) && added.may_overlap(member.ports))
                return fail_as_confined(
                    draft,
                    fmt::format("give a key to what may turn out to be {}, of the exclusive partition {}",
                                config::to_string(member.ports), other.pkey));
        }
    }
    return {};
}

// Or it could join two exclusive tenants' hosts in a partition of its own.
Result<> check_newcomer(const Draft& draft, const partition::Intent& after, const config::Selector& member) {
    if (is_keyword(member))
        return fail_as_confined(
            draft, fmt::format("give a key to {} without naming them", config::to_string(member)));
    const std::span<const Guid> guids = partition::guids_of(member, after.hosts);
    const config::Policy around = guids.empty() ? after.policy : partitions_bearing_on(after, guids);
    for (const config::Partition& other : around.partitions) {
        if (!other.exclusive || draft.may_change(other.pkey)) continue;
        const Levels levels{other, after.hosts};
        if (std::ranges::any_of(ports_of(member, after.hosts),
                                [&](const config::Selector& port) { return levels.of(port).has_value(); }))
            return fail_as_confined(draft, fmt::format("give a key to {}, of the exclusive partition {}",
                                                       config::to_string(member), other.pkey));
    }
    return {};
}

// Bandwidth is shared out among the service levels of the whole fabric.
Result<> check_lanes(const Draft& draft, const config::Policy& after, const config::Partition& partition) {
    const config::Partition blank;
    const config::Partition* found = partition_with_key(draft.before, partition.pkey);
    const config::Partition& old = found != nullptr ? *found : blank;
    const bool changes_level = partition.service_level != old.service_level;
    if (partition.bandwidth_percent &&
        (changes_level || partition.bandwidth_percent != old.bandwidth_percent))
        return fail_as_confined(draft, "reserve bandwidth on every link");
    const auto reserves_it = [&](const config::Partition& other) {
        return other.bandwidth_percent && other.service_level == partition.service_level &&
               !draft.may_change(other.pkey);
    };
    if (changes_level && std::ranges::any_of(after.partitions, reserves_it))
        return fail_as_confined(
            draft, fmt::format("share the bandwidth that another partition has on service level {}",
                               partition.service_level));
    return {};
}

}  // namespace

Result<> check_confined_keys(const Draft& draft, const Diff& changes) {
    std::vector<PKey> keys;
    if (draft.subject) keys.push_back(*draft.subject);
    std::ranges::transform(changes, std::back_inserter(keys), &PartitionDiff::pkey);
    const auto other = std::ranges::find_if(keys, [&](PKey key) { return !draft.may_change(key); });
    if (other == keys.end()) return {};
    if (*other == default_partition && draft.situation.revision->origin == Origin::none)
        return fail_as_confined(
            draft, "close the default partition of an open fabric, which is for a full admin to do first");
    return fail_as_confined(draft, fmt::format("change the partition {}", *other));
}

Result<> check_confined_effects(const Draft& draft, const Proposal& proposal) {
    if (!draft.situation.allowed_keys) return {};
    const partition::Intent& after = proposal.policy->intent;
    std::vector<config::Selector> newcomers;
    for (const PartitionDiff& change : proposal.diff) {
        if (change.is_deletion()) continue;
        WEFT_TRY(check_lanes(draft, after.policy, *partition_with_key(after.policy, change.pkey)));
        for (const MemberChange& member : change.members) {
            if (member.after > member.before) newcomers.push_back(member.ports);
        }
    }
    for (const config::Selector& newcomer : newcomers) WEFT_TRY(check_newcomer(draft, after, newcomer));
    WEFT_TRY(check_unresolved(draft, after, newcomers));
    for (const PortChange& port : proposal.outcome.ports) {
        for (const KeyChange& moved : port.moved) {
            if (moved.key.base() != default_partition && !draft.may_change(moved.key.base()))
                return fail_as_confined(draft, fmt::format("move the key {} of {} to another index",
                                                           moved.key.base(), port.name));
        }
    }
    return {};
}

}  // namespace weft::policy
