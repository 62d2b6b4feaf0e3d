// An observer's answer to a request for a plan.
#pragma once

#include "admin/changes.hpp"
#include "sm/takeover.hpp"

namespace weft::admin {

struct TakeoverPlan {
    policy::Outcome policy;  // against the tables that the ports hold
    sm::Takeover fabric;
    policy::PolicyPtr first_policy;

    // Of what was compared with the running master and the ports.
    std::size_t lane_ports_changed = 0;
    std::size_t groups_changed = 0;
    std::size_t paths_changed = 0;
    std::size_t paths_compared = 0;
};

// A change as a dry run, with the field `takeover` for all but the keys.
ChangeReply answer_takeover_plan(Control& control, policy::ReadFiles files);

}  // namespace weft::admin
