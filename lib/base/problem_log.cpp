#include "base/problem_log.hpp"

#include <algorithm>

namespace weft {

void log_problem_changes(const Log& log, std::span<const Problem> before, std::span<const Problem> after) {
    for (const Problem& problem : after) {
        if (std::ranges::find(before, problem) != before.end()) continue;
        if (problem.severity == Problem::Severity::error) {
            log.error("{}", problem.message);
        } else {
            log.warning("{}", problem.message);
        }
    }
    for (const Problem& problem : before) {
        if (std::ranges::find(after, problem.code, &Problem::code) == after.end()) {
            log.info("no longer so: {}", problem.message);
        }
    }
}

}  // namespace weft
