// What the subnet manager publishes after each pass, for everyone else to read on any thread.
#pragma once

#include <cstdint>
#include <memory>

#include "fabric/fabric.hpp"
#include "fabric/forwarding.hpp"
#include "fabric/pkey_table.hpp"

namespace weft::fabric {

// No pointer is null, and a part that did not change is the same pointer as before. Tables are indexed as
// the fabric is.
struct Snapshot {
    std::shared_ptr<const Fabric> fabric;
    std::shared_ptr<const ForwardingTables> routes;  // all null unless this manager is master
    std::shared_ptr<const PerPort<PKeyTable>> keys;  // as the ports confirmed them; empty where not read
    std::uint16_t default_pkey_index = 0;            // in the manager's own table, for MADs on QP1
};

}  // namespace weft::fabric
