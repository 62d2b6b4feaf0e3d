// The performance management agent of every simulated node.
#pragma once

#include "sim/counters.hpp"
#include "sim/hardware.hpp"
#include "wire/mad.hpp"

namespace weft::sim {

// Carries out a Get or Set that came in by the port `arrival`, and turns its payload into the answer's.
wire::Status run_performance_agent(const Hardware& hardware, Counters& counters, PortIndex arrival,
                                   std::uint32_t queue_pair, wire::Mad& mad);

}  // namespace weft::sim
