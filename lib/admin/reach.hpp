// For an auditor: which hosts can reach which, and through what. Pure, so for any thread.
#pragma once

#include "api/isolation.hpp"
#include "fabric/snapshot.hpp"
#include "policy/revision.hpp"
#include "sm/program/drift.hpp"

namespace weft::admin {

// It goes by the tables as they were found, before any was mended. The policy only lends its names.
std::vector<api::Reach> describe_reach(fabric::Snapshot snapshot, const sm::Verification& found,
                                       const policy::PolicyInForce& policy);

}  // namespace weft::admin
