// The order in which people read a fabric's nodes and links.
#pragma once

#include <vector>

#include "fabric/fabric.hpp"

namespace weft::topology {

// Switches first, then by name, with leaf2 before leaf10. Equal names stay in the order of GUIDs.
std::vector<fabric::NodeIndex> in_reading_order(const fabric::Fabric& fabric);

// It is up, or would be if it were not disabled.
bool has_link(const fabric::Port& port);

// Each link once, by the end that is read first.
std::vector<fabric::PortIndex> every_link(const fabric::Fabric& fabric);

// Those links whose far end is known, without the ones inside switches.
std::vector<fabric::PortIndex> every_cable(const fabric::Fabric& fabric);

// An adapter that is a part of a switch, and so no hardware of its own.
bool is_built_in(const fabric::Fabric& fabric, fabric::NodeIndex node);

}  // namespace weft::topology
