// The LIDs to be routed, each with the switch that delivers to it.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "routing/switch_graph.hpp"

namespace weft::routing {

struct Destination {
    Lid lid;
    fabric::PortId last_port;    // the switch port that faces it; port 0 for a switch's own LID
    std::uint8_t path_bits = 0;  // its place in the port's range of LIDs
    bool absent = false;         // its host has left, and may be rebooting

    // Routers count as hosts. Switches get management packets only, which weigh nothing.
    bool is_host() const { return last_port.number != PortNumber{0}; }
};

class Destinations {
public:
    // A host of `earlier` that has left stays on as absent, until its LID or its switch port is taken.
    Destinations(const SwitchGraph& graph, std::span<const Destination> earlier);

    // Base LIDs first, each kind in the order of the switch's ports.
    std::span<const Destination> at(SwitchIndex home) const { return by_home_[home]; }
    std::vector<Destination> all() const;
    std::size_t table_size() const { return table_size_; }

    const PerSwitch<std::uint32_t>& hosts() const { return hosts_; }
    std::size_t host_count() const { return host_count_; }

private:
    void add(SwitchIndex home, const Destination& destination);

    PerSwitch<std::vector<Destination>> by_home_;
    PerSwitch<std::uint32_t> hosts_;
    std::size_t host_count_ = 0;
    std::size_t table_size_ = 1;
};

}  // namespace weft::routing
