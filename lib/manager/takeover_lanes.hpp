// Compares the ports' SL2VL and VLArb tables with those that Weft would write. It sends only Gets.
#pragma once

#include "admin/takeover.hpp"
#include "sm/subnet_manager.hpp"

namespace weft::manager {

Task<> compare_lanes(admin::TakeoverPlan& plan, sm::SubnetManager& subnet);

}  // namespace weft::manager
