// What must hold once the faults have ended and the fabric has come to rest.
#pragma once

#include "soak/ipoib.hpp"
#include "soak/operator.hpp"

namespace weft::soak {

// The highest priority, then the lowest GUID, among those that run. After an ordered handover, any master.
const Machine& rightful_master(const World& world);

// One sentence for each thing that is not as it should be.
std::vector<std::string> find_defects(const World& world, const Promises& promises,
                                      const Operator& administrator, const std::deque<Ipoib>& interfaces);

}  // namespace weft::soak
