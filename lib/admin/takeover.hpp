// An observer's answer to a request for a plan.
#pragma once

#include "admin/route.hpp"
#include "sm/takeover.hpp"

namespace weft::admin {

struct TakeoverPlan {
    policy::Outcome policy;  // against the tables that the ports hold
    sm::Takeover fabric;
};

// A change as a dry run, with the field `takeover` for all but the keys.
Task<Result<Response>> answer_takeover_plan(const Call& call, policy::ReadFiles files);

}  // namespace weft::admin
