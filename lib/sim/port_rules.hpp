// What a port makes of Set(PortInfo), by the rules of real ports (IBA 14.2.5.6).
#pragma once

#include "sim/hardware.hpp"

namespace weft::sim {

// False if any field was refused. As on real ports, the others have been applied even so.
bool set_port_info(Hardware& hardware, PortIndex index, const wire::PortInfo& wanted);

}  // namespace weft::sim
