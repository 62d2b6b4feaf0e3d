// Which node of a later fabric stands where each node of an earlier one stood.
#pragma once

#include <optional>

#include "fabric/fabric.hpp"

namespace weft::topology {

using Successors = fabric::PerNode<std::optional<fabric::NodeIndex>>;

// The node itself, or else the new node of its type that has taken over the most of its cables.
Successors find_successors(const fabric::Fabric& before, const fabric::Fabric& after);

// The port of that number on the successor.
std::optional<fabric::PortIndex> successor_port(const fabric::Fabric& before, const fabric::Fabric& after,
                                                const Successors& successors, fabric::PortIndex port);

}  // namespace weft::topology
