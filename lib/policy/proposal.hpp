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
#include "policy/diff.hpp"
#include "policy/host_names.hpp"
#include "policy/revision.hpp"

namespace weft::policy {

// No pointer is null, but for the last two.
struct Situation {
    std::shared_ptr<const Revision> revision;
    std::shared_ptr<const Pins> pins;
    std::shared_ptr<const config::NodeNames> given_names;
    std::shared_ptr<const fabric::Snapshot> seen;
    std::shared_ptr<const partition::KeyPasts> key_pasts;
    std::optional<Revision> previous;           // for an undo
    std::optional<config::Policy> files;        // for the changes that read them
    std::optional<config::Policy> known_files;  // what this manager's said when they were last accounted for
    PolicyPtr running;                          // to compare with; without it, the ports' tables
    std::shared_ptr<const partition::TablesByPort> found;  // on hold
};

struct Proposal {
    PolicyPtr policy;  // its revision has a new number if it differs
    std::vector<Pin> pins;
    Diff diff;
    Outcome outcome;
};

Result<Proposal> propose(const Change& change, const Situation& situation);

PolicyPtr put_in_force(Revision revision, partition::HostDirectory hosts, const Pins& pins);

}  // namespace weft::policy
