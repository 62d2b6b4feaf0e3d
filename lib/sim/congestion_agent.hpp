// The congestion control agent of every simulated node.
#pragma once

#include <optional>

#include "sim/traffic.hpp"

namespace weft::sim {

// Carries out a Get or Set, and turns its payload into the answer's. A request with the wrong CC_Key is not
// answered.
std::optional<wire::Status> run_congestion_agent(const Hardware& hardware, Traffic& traffic,
                                                 PortIndex end_port, wire::Mad& mad);

}  // namespace weft::sim
