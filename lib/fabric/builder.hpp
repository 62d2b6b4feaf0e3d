// Puts a Fabric together from nodes and cables given in any order.
#pragma once

#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "fabric/fabric.hpp"

namespace weft::fabric {

using Cable = std::pair<PortId, PortId>;

class FabricBuilder {
public:
    // Its ports start out down. The builder fills in every index.
    void add_node(Node node);
    // The node must have been added, and have such a port.
    Port& port(PortId id);
    void connect(PortId one, PortId other) { cables_.emplace_back(one, other); }
    void set_manager_port(PortId id) { manager_port_ = id; }

    Fabric build() const;

private:
    struct Entry {
        Node node;
        std::vector<Port> ports;  // by number, so entry 0 is unused except on a switch
    };

    std::map<Guid, Entry> entries_;
    std::vector<Cable> cables_;
    std::optional<PortId> manager_port_;
};

}  // namespace weft::fabric
