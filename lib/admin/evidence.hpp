// What a bug report needs to know of the devices themselves.
#pragma once

#include <vector>

#include "base/problem.hpp"
#include "mad/failure_log.hpp"
#include "sm/discover/vendor_features.hpp"

namespace weft::admin {

struct Evidence {
    std::vector<mad::Exchange> failed_exchanges;
    std::vector<sm::VendorAnswer> vendor_answers;
    std::vector<Problem> workarounds;  // each with more of its devices than `status` names
};

}  // namespace weft::admin
