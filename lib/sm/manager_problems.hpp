// What an administrator should know about the other managers.
#pragma once

#include "base/problem.hpp"
#include "sm/election.hpp"

namespace weft::sm {

std::vector<Problem> manager_problems(const fabric::Fabric& fabric, const Election& election);

}  // namespace weft::sm
