// What a pass leaves for people to read.
#pragma once

#include <span>
#include <vector>

#include "base/log.hpp"
#include "base/problem.hpp"
#include "fabric/fabric.hpp"
#include "sm/status.hpp"

namespace weft::sm {

void log_link_changes(const Log& log, const fabric::Fabric& before, const fabric::Fabric& after);
void log_problem_changes(const Log& log, std::span<const Problem> before, std::span<const Problem> after);
void log_pass(const Log& log, const PassReport& pass, const fabric::Fabric& fabric);

// Links that are not Active, and switches that cannot keep tenants apart.
std::vector<Problem> configuration_problems(const fabric::Fabric& fabric, bool has_tenants);

}  // namespace weft::sm
