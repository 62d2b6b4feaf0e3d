// This machine's RDMA devices, as libibverbs shows them.
#pragma once

#include <string>
#include <vector>

#include "local/port.hpp"
#include "rdma/handle.hpp"

namespace weft::rdma {

struct PortList {
    std::vector<local::Port> ports;  // by name
    std::vector<Error> unread;       // one for each device that could not be read
};

// It fails unless there is at least one port to show.
Result<PortList> list_ports();

Result<Handle<ibv_context>> open_device(const std::string& name);

}  // namespace weft::rdma
