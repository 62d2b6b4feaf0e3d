// Two managers have both changed the policy, as in a split fabric. One revision wins.
#pragma once

#include "policy/diff.hpp"
#include "policy/revision.hpp"

namespace weft::policy {

struct Merged {
    Revision revision;  // the winner's, with the loser's removals and deletions
    Diff removals;
    Diff lost;  // the loser's other changes, where the winner does not have them too
};

// `changes` are those that only the loser has made.
Merged merge(const Revision& winner, const Revision& loser, const Diff& changes,
             const partition::HostDirectory& hosts);

}  // namespace weft::policy
