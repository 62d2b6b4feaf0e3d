// What a change would make of the policy. It reads the files if asked to, but writes nothing, and runs off
// the loop.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "config/sources.hpp"
#include "fabric/snapshot.hpp"
#include "sm/plan.hpp"
#include "tenancy/change.hpp"
#include "tenancy/host_names.hpp"
#include "tenancy/revision.hpp"

namespace weft::tenancy {

struct Situation {
    config::Sources sources;
    PolicyPtr in_force;  // null if there is none
    std::shared_ptr<const Pins> pins;
    std::shared_ptr<const config::NodeNames> given_names;
    std::shared_ptr<const fabric::Snapshot> seen;
    std::shared_ptr<const sm::Memory> memory;
    std::optional<Revision> previous;  // for an undo
    bool is_start = false;      // the files are read because the daemon starts, not because someone asked
    bool follows_peer = false;  // the policy is its master's
    std::optional<std::uint64_t> superseded_files;
};

struct Proposal {
    PolicyPtr policy;  // its revision has a new number if it differs from the one in force
    std::vector<Pin> pins;
    Outcome outcome;
    std::optional<std::uint64_t> superseded_files;
    bool left_other_files_aside = false;
};

Result<Proposal> propose(const Change& change, const Situation& situation);

PolicyPtr put_in_force(Revision revision, partition::HostDirectory hosts, const Pins& pins);

}  // namespace weft::tenancy
