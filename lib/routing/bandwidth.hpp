// How well some tables spread traffic, in one figure.
#pragma once

#include "fabric/fabric.hpp"
#include "fabric/forwarding.hpp"

namespace weft::routing {

// The mean share of a link's speed that a flow gets when each host sends to one other, over 50 permutations
// that are always the same. Flows share a cable equally, and one that does not arrive gets nothing.
double permutation_bandwidth(const fabric::Fabric& fabric, const fabric::ForwardingTables& tables);

}  // namespace weft::routing
