// The cabling of a whole fabric in a reply. A saved file is too large to send to the daemon, so weftctl reads
// the fabric back from this form and compares the two itself.
#pragma once

#include "api/topology.hpp"
#include "fabric/fabric.hpp"

namespace weft::admin {

api::Topology describe_topology(const fabric::Fabric& fabric);
Result<fabric::Fabric> read_topology(const api::Topology& topology);

api::TopologyDifference describe_difference(const fabric::Fabric& before, const fabric::Fabric& after);

}  // namespace weft::admin
