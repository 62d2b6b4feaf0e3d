// Two logs meet, each with entries that the other lacks.
#pragma once

#include "state/state.hpp"

namespace weft::state {

struct Branch {
    State state;
    std::vector<Audit> trail;  // of the entries that the other lacks
};

struct Merge {
    State base;       // the winner's state, which now includes both logs
    Command command;  // the loser's removals, cards, link holds, tokens and jobs, and what it loses
    policy::Diff removals;
    bool ours_wins = false;
    bool is_contested = false;  // both have changed the policy
    bool is_a_guess = false;    // the logs share no entry, and neither is in force
};

// If only one has changed the policy, that one wins. If both have, the later term wins. Logs that share no
// entry have no common count of terms: then ours wins if it `runs_the_fabric`, and otherwise the longer one.
Merge merge(const Branch& ours, const Branch& theirs, bool runs_the_fabric, partition::HostDirectory hosts);

}  // namespace weft::state
