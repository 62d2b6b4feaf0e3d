// Most changes add or remove a few hosts that show their own names on their own cables. Those pin some cards,
// and leave all else that is known of the hosts as it is. These functions give nothing for any other change.
#pragma once

#include <optional>
#include <vector>

#include "base/problem.hpp"
#include "policy/revision.hpp"

namespace weft::policy {

// A policy as it stands on one fabric.
struct CheckedPolicy {
    PolicyPtr policy;
    std::vector<Problem> host_problems;
};

// For a master: what track_hosts would make of the cards, if it has been run for the earlier policy.
std::optional<CheckedPolicy> with_members_pinned(const CheckedPolicy& earlier, Revision revision,
                                                 const fabric::Fabric& fabric);
// For a standby, which is sent the cards.
std::optional<CheckedPolicy> with_members_of(const CheckedPolicy& earlier, Revision revision, CardsPtr cards,
                                             const fabric::Fabric& fabric);

}  // namespace weft::policy
