// An observer's answer to a request for a plan.
#pragma once

#include "admin/route.hpp"

namespace weft::admin {

// A change as a dry run, with the field `takeover` for all but the keys.
Task<Result<Response>> answer_takeover_plan(const Call& call, tenancy::ReadFiles files);

}  // namespace weft::admin
