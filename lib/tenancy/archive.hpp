// Revisions in the state store. These block, so they run on the disk's worker.
#pragma once

#include <optional>

#include "store/state_store.hpp"
#include "tenancy/revision.hpp"

namespace weft::tenancy {

store::RevisionRecord record_of(const Revision& revision);
Result<std::optional<Revision>> load_revision(store::StateStore& store, unsigned steps_back);

// Whether they say the same, in whatever order.
bool say_the_same(const config::Policy& one, const config::Policy& other);

}  // namespace weft::tenancy
