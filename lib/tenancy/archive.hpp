// Revisions in the state store. These block, so they run on the disk's worker.
#pragma once

#include <optional>

#include "store/state_store.hpp"
#include "tenancy/revision.hpp"

namespace weft::tenancy {

store::RevisionRecord record_of(const Revision& revision);
Result<Revision> revision_of(const store::RevisionRecord& record);
Result<std::optional<Revision>> load_revision(store::StateStore& store, unsigned steps_back);

// Whether they say the same, in whatever order.
bool say_the_same(const config::Policy& one, const config::Policy& other);
// The same for those that say the same. It is zero only for none.
std::uint64_t policy_digest(const std::optional<config::Policy>& policy);

}  // namespace weft::tenancy
