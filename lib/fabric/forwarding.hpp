// Unicast forwarding tables.
#pragma once

#include <memory>
#include <vector>

#include "fabric/fabric.hpp"

namespace weft::fabric {

// A switch's exit port for each LID from 0 up to its top; wire::no_route where it has none.
using ForwardingTable = std::vector<PortNumber>;

// Null for a node that is not a switch. Generations share the tables that did not change.
using ForwardingTables = PerNode<std::shared_ptr<const ForwardingTable>>;

inline PortNumber exit_for(const ForwardingTable& table, Lid destination) {
    return destination.value() < table.size() ? table[destination.value()] : wire::no_route;
}

inline wire::ForwardingBlock forwarding_block_of(const ForwardingTable& table, std::size_t block) {
    wire::ForwardingBlock exits;
    for (std::size_t index = 0; index < exits.entries.size(); ++index)
        exits.entries[index] = exit_for(table, Lid{block * exits.entries.size() + index});
    return exits;
}

}  // namespace weft::fabric
