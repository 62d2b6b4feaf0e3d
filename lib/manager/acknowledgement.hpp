// What a change that is stored and written must still wait for, before its caller is told that it holds.
#pragma once

#include <vector>

#include "replica/replicator.hpp"
#include "sm/subnet_manager.hpp"
#include "tenancy/policy_keeper.hpp"

namespace weft::manager {

constexpr Duration longest_wait_for_standbys = 3s;

// The standbys that do not have the change. It fails if another master may have undone the change meanwhile.
Task<Result<std::vector<replica::Laggard>>> see_to_standbys(sm::SubnetManager& subnet,
                                                            replica::Replicator& replicator,
                                                            const tenancy::PolicyKeeper& policy);

}  // namespace weft::manager
