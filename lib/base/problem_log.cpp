#include "base/problem_log.hpp"

#include <algorithm>
#include <array>

namespace weft {

void log_problem_changes(const Log& log, std::span<const Problem> before, std::span<const Problem> after) {
    for (const Problem& problem : after) {
        if (std::ranges::find(before, problem) != before.end()) continue;
        const std::array fields{LogField{"PROBLEM", problem.code}};
        log.at(problem.severity == Problem::Severity::error ? LogLevel::error : LogLevel::warning,
               problem.message, fields);
    }
    for (const Problem& problem : before) {
        if (std::ranges::find(after, problem.code, &Problem::code) == after.end()) {
            log.info("resolved: {}", problem.message);
        }
    }
}

}  // namespace weft
