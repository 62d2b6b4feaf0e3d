// For the routes that can show user counters in place of totals.
#pragma once

#include "admin/route.hpp"

namespace weft::admin {

Parameter user_parameter();
// They exist only for the present, so the call may not ask for deltas or for another image.
Result<> check_fit_for_user_counters(const Call& call);

}  // namespace weft::admin
