// A problem is logged when it appears and when it ends, and not for as long as it lasts.
#pragma once

#include "base/log.hpp"
#include "base/problem.hpp"

namespace weft {

void log_problem_changes(const Log& log, std::span<const Problem> before, std::span<const Problem> after);

}  // namespace weft
