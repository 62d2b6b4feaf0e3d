// The Gets by which an NVIDIA device shows the features that its vendor's manager has turned on.
#pragma once

#include "sim/hardware.hpp"

namespace weft::sim {

wire::Status run_vendor_agent(const Hardware& hardware, PortIndex arrival, const wire::Header& header,
                              wire::Mad& mad);

}  // namespace weft::sim
