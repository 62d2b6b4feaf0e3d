// What is worked around, for `status` and for a bug report.
#pragma once

#include <vector>

#include "sm/discover/inventory.hpp"

namespace weft::sm {

// One for each workaround and model of device. It names at most so many devices. A node counts as slow once
// it takes longer than the timeout.
std::vector<Problem> workaround_problems(const Inventory& inventory, const fabric::Fabric& fabric,
                                         Duration timeout, std::size_t most_names);

}  // namespace weft::sm
