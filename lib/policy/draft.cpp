#include "policy/draft.hpp"

#include <algorithm>

#include "config/partition_lookup.hpp"
#include "config/values.hpp"
#include "policy/edits.hpp"

namespace weft::policy {

Draft::Draft(const Situation& given)
    : situation(given),
      fabric(*given.seen->fabric),
      revision(*given.revision),
      hosts(given.hosts ? given.hosts : hosts_of(revision, fabric, given.cards, *given.given_names)),
      before(has_tracked_hosts() ? given.tracked->policy->intent.policy : policy()) {}

config::Policy Draft::policy() const {
    return has_tracked_hosts() ? recombine(revision, *situation.tracked->policy)
                               : combine(revision.base, revision.edits, directory());
}

Result<config::Partition> Draft::find_partition(std::string_view name_or_key) const {
    return *WEFT_TRY(config::partition_called(before, name_or_key));
}

void Draft::set_cards(std::span<const Card> changes) {
    pinned.insert(pinned.end(), changes.begin(), changes.end());
    hosts = hosts_of(revision, fabric, updated(hosts->shared_cards(), changes), *situation.given_names);
}

Result<> Draft::name_members(PKey partition, std::span<const config::Selector> members) {
    for (const config::Selector& member : members) {
        if (const auto* name = std::get_if<config::HostName>(&member))
            WEFT_TRY(hosts->check_unambiguous(name->text));
        named.emplace(partition, member);
    }
    return {};
}

// Or a retry would use up a step of undo, and fail another caller's If-Match.
void Draft::drop_if_no_change() {
    if (say_the_same(before, policy())) revision = *situation.revision;
}

// A keyword in the file can outweigh what was asked for.
Result<> Draft::check_memberships(PKey key, std::span<const config::Member> members) const {
    const config::Policy drafted = policy();
    std::vector<Guid> ports;
    for (const config::Member& member : members)
        std::ranges::copy(partition::guids_of(member.ports, directory()), std::back_inserter(ports));
    const partition::Grants grants = partition::resolve({{{*partition_with_key(drafted, key)}}, directory()},
                                                        fabric, partition::links_of(ports, fabric));
    for (const config::Member& member : members) {
        for (const Guid guid : partition::guids_of(member.ports, directory())) {
            const std::optional<fabric::PortIndex> port = fabric.find_end_port(guid);
            if (!port || grants.ports[*port].membership_of(key) == member.membership) continue;
            return fail(ErrorCode::conflict,
                        "{} cannot be made a {} member, because a keyword of the partition says otherwise",
                        config::to_string(member.ports), config::to_string(member.membership));
        }
    }
    return {};
}

}  // namespace weft::policy
