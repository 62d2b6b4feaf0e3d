// What a change would make of the policy. It is pure, and runs off the loop.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "fabric/snapshot.hpp"
#include "partition/adoption.hpp"
#include "partition/key_plan.hpp"
#include "policy/change.hpp"
#include "policy/checks.hpp"
#include "policy/diff.hpp"
#include "policy/member_changes.hpp"
#include "policy/revision.hpp"

namespace weft::policy {

// No pointer is null, but for the last three.
struct Situation {
    std::shared_ptr<const Revision> revision;
    CardsPtr cards;
    std::shared_ptr<const config::NodeNames> given_names;
    std::shared_ptr<const fabric::Snapshot> seen;
    std::shared_ptr<const partition::PKeyIndexHistory> pkey_index_history;
    std::optional<Revision> previous;  // for an undo
    std::vector<Card> previous_cards;
    std::optional<MlidUse> mlids;               // on a master
    std::optional<config::Policy> files;        // for the changes that read them
    std::optional<config::Policy> known_files;  // what this manager's said when they were last accounted for
    HostsPtr hosts;  // those of the revision and the cards on this fabric, if they are at hand
    std::optional<CheckedPolicy> tracked;  // the revision with those hosts, if they have been tracked for it
    PolicyPtr running;                     // to compare with; without it, the ports' tables
    std::shared_ptr<const partition::TablesByPort> found;  // on hold
    std::optional<KeyRanges> allowed_keys;
};

struct Proposal {
    PolicyPtr policy;            // its revision has a new number if it differs
    std::vector<Card> cards;     // all that change
    std::vector<Card> pinned;    // those that an administrator has changed
    std::vector<Card> unpinned;  // what an undo makes of those
    Diff diff;
    Outcome outcome;
    std::shared_ptr<const fabric::Fabric> fabric;  // that it was worked out on
    std::vector<Problem> host_problems;
};

Result<Proposal> propose(const Change& change, const Situation& situation);

}  // namespace weft::policy
