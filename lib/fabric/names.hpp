// Ports and nodes as people name them.
#pragma once

#include <string>
#include <string_view>

#include "base/events.hpp"
#include "base/result.hpp"
#include "fabric/fabric.hpp"

namespace weft::fabric {

// "gpu001" of "gpu001 mlx5_0", and "leaf01" of "MF0;leaf01:MQM8700/U1".
std::string_view short_name(std::string_view node_name);

// The node's name without a switch vendor's wrapping, or its GUID if it has none.
std::string node_label(const Node& node);
// "leaf01:7" for a switch's port, "gpu001 mlx5_0" for the only port of a host. resolve_port takes it back.
std::string port_label(const Fabric& fabric, PortIndex port);

EventPort event_port(const Fabric& fabric, PortIndex port);

// A LID, a port or node GUID, or a node's whole or short name; then ":PORT" where the node has several.
// A switch without one means its port 0.
Result<PortIndex> resolve_port(const Fabric& fabric, std::string_view text);

// Of a manager's port, which may no longer be on the fabric.
std::string manager_label(const Fabric& fabric, Guid port);

}  // namespace weft::fabric
