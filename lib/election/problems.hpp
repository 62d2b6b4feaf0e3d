// What an administrator should know about the other managers.
#pragma once

#include "base/problem.hpp"
#include "election/election.hpp"
#include "fabric/fabric.hpp"

namespace weft::election {

std::vector<Problem> manager_problems(const fabric::Fabric& fabric, const Election& election);

}  // namespace weft::election
