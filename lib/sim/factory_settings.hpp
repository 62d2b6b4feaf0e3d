// What a device says of itself before any manager has written to it.
#pragma once

#include "sim/topology.hpp"
#include "wire/performance.hpp"

namespace weft::sim {

constexpr std::uint8_t arbitration_capacity = 8;  // entries, of each priority

wire::SwitchInfo factory_switch_info(const NodeSpec& node);
wire::PortInfo factory_port_info(const NodeSpec& node, PortNumber number);
wire::ClassPortInfo factory_class_port_info(const NodeSpec& node);  // of its performance agent

// A port supports, and has enabled, whatever its cable trained at and the speeds below that.
void show_trained_rate(wire::PortInfo& info, wire::LinkRate rate, wire::LinkRate supported = {});

}  // namespace weft::sim
