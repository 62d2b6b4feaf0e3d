// Where the copies of a multicast packet end up, by the tables and states that the devices hold now.
#pragma once

#include <map>
#include <string>

#include "sim/hardware.hpp"

namespace weft::sim {

struct Spread {
    // By the end ports that took any: "gpu001", "leaf01" for a switch's port 0, "storage:2" for a second
    // port.
    std::map<std::string, unsigned> copies;
    bool loops = false;  // a copy came round to a link that it had crossed, and the count stopped there
};

// An end port takes whatever its keys accept: which queue pairs are attached to the group is not modelled.
Spread follow_multicast_tables(const Hardware& hardware, PortIndex source, Lid mlid, PKey key);

}  // namespace weft::sim
