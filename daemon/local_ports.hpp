// This machine's RDMA ports, as libibumad shows them. It knows the devices that have no verbs too.
#pragma once

#include <vector>

#include "base/event_loop.hpp"
#include "base/task.hpp"
#include "local/choice.hpp"

namespace weft::daemon {

// By name. It leaves out the rate, the MTU and the tables, on which no choice depends.
std::vector<local::Port> list_local_ports();

// The port that would be chosen, as soon as that is one with a link.
Task<local::ManagementPort> await_port_with_link(EventLoop& loop, local::PortFilter filter);

}  // namespace weft::daemon
