// What `weftd --simulate` manages when it is given no file, and something to see on any fabric.
#pragma once

#include <optional>

#include "sim/network.hpp"

namespace weft::sim {

// Four leaves under two spines. The port GUIDs are fixed, and step by 0x10:
//
//     mgmt01                 0x0002c90300000011    first, so the manager attaches here
//     gpu001 to gpu032       0x0002c90300000021 to 0x0002c90300000211
//     storage01, storage02   0x0002c90300000221, 0x0002c90300000231
Topology demo_topology();

// Missing if the fabric has no place for one.
struct DemoTrouble {
    std::optional<PortName> hot_spot;   // the second host
    std::optional<PortName> bad_cable;  // the first between switches, or else the hot spot's
};

// Starts background traffic, a hot spot and a bad cable. Data flows once a manager has brought the fabric up.
DemoTrouble start_demo_traffic(Network& network);

}  // namespace weft::sim
