// A takeover as an observer foresees it, with the policy that it would start with as a manager.
#pragma once

#include "admin/takeover.hpp"
#include "config/sources.hpp"
#include "policy/proposal.hpp"
#include "state/state.hpp"

namespace weft::manager {

// What a manager would find at its start.
struct StartingPoint {
    config::Sources sources;
    std::shared_ptr<const config::NodeNames> given_names;
    state::StatePtr state;
    state::KnownFiles known_files;
};

// It reads the files, and runs off the loop.
Result<admin::TakeoverPlan> plan_takeover(const policy::ReadFiles& files, const StartingPoint& start,
                                          sm::Survey survey);

}  // namespace weft::manager
