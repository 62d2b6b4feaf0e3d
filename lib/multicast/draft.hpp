// The switches' tables while they are being changed, and how many trees each port and switch carries.
#pragma once

#include <cstdint>
#include <memory>

#include "fabric/multicast_entries.hpp"

namespace weft::multicast {

// Counts trees on the cables between switches. A switch's load is the sum of its ports'.
struct Loads {
    fabric::PerPort<std::uint32_t> of_ports;
    fabric::PerNode<std::uint32_t> of_switches;
};

Loads loads_of(const fabric::Fabric& fabric, const fabric::MulticastTables& tables);

// It copies a table when that is first changed. The fabric must outlive it.
class Draft {
public:
    Draft(const fabric::Fabric& fabric, fabric::MulticastTables tables, Loads loads);

    fabric::PortSet exits(fabric::NodeIndex node, Lid mlid) const {
        return exits_for(tables_[node].get(), mlid);
    }
    void set_exits(fabric::NodeIndex node, Lid mlid, const fabric::PortSet& exits);
    const Loads& loads() const { return loads_; }

    // Without the empty blocks at their ends. The draft is spent afterwards.
    fabric::MulticastTables take_tables();

private:
    fabric::MulticastTable& edit(fabric::NodeIndex node);

    const fabric::Fabric& fabric_;
    fabric::MulticastTables tables_;
    fabric::PerNode<fabric::MulticastTable*> copies_;  // the tables that are the draft's own
    Loads loads_;
};

}  // namespace weft::multicast
