// The subnet management agent of every simulated node.
#pragma once

#include "sim/hardware.hpp"
#include "wire/mad.hpp"

namespace weft::sim {

// Carries out a Get or Set that came in by the port `arrival`, and turns its payload into the answer's.
wire::Status run_subnet_agent(Hardware& hardware, PortIndex arrival, const wire::Header& header,
                              wire::Mad& mad);

bool has_wildcards(const wire::Header& header);  // in the modifier of an SL-to-VL table

}  // namespace weft::sim
