// The machines that a fabric's adapters belong to, as far as their names tell.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "fabric/fabric.hpp"
#include "fabric/host_names.hpp"
#include "topology/levels.hpp"

namespace weft::topology {

// Each list has the switches' ports that the adapters are cabled to.
struct Machines {
    using ByName = std::map<std::string, std::vector<fabric::PortIndex>>;

    ByName named;      // by host name
    ByName nameless;   // by description, which is a factory's or no host name
    ByName contested;  // by a host name that several machines claim
};

// A name from the node-name map, or a known one, outranks any that an adapter gives itself.
Machines find_machines(const fabric::Fabric& fabric, const Levels& levels, const fabric::HostNames& known);

}  // namespace weft::topology
