#include "policy/draft.hpp"

#include "config/partition_lookup.hpp"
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

}  // namespace weft::policy
