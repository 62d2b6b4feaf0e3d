// A node's attributes, whole and as it last showed them, for the subnet administrator's records.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "fabric/fabric.hpp"
#include "wire/lanes.hpp"

namespace weft::fabric {

struct PortAttributes {
    std::optional<wire::PortInfo> info;  // nothing if it was never read
    // The first block of low priority; the others are empty. Null where the tables are left to the hardware.
    std::shared_ptr<const wire::VlArbBlock> arbitration;
};

struct NodeAttributes {
    wire::NodeInfo info;  // as answered through one of its ports
    wire::NodeDescription description;
    std::optional<wire::SwitchInfo> switch_info;
    std::vector<PortAttributes> ports;  // by number
};

// Null only for a vacant slot. Generations share the nodes that did not change.
using Attributes = Paged<NodeIndex, std::shared_ptr<const NodeAttributes>>;

}  // namespace weft::fabric
