// What multicast trees are made of: the switches, their ranks, and the cables that lead upwards.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "fabric/fabric.hpp"
#include "fabric/multicast_entries.hpp"

namespace weft::multicast {

using fabric::NodeIndex;
using fabric::PortIndex;

// A cable between two switches, seen from the lower one.
struct Uplink {
    PortIndex port;
    NodeIndex to;
};

class UplinkGraph {
public:
    // `ranks` are those that the unicast routes keep to: each switch has its own, and all but the highest
    // have a higher neighbour. `capacities` count the MLIDs that each switch's table holds.
    UplinkGraph(std::shared_ptr<const fabric::Fabric> fabric, const fabric::PerNode<std::uint32_t>& ranks,
                fabric::PerNode<std::uint16_t> capacities);
    // For a later fabric that has the same indices, and the same cables between its switches.
    UplinkGraph on(std::shared_ptr<const fabric::Fabric> fabric) const;
    bool shares_uplinks_with(const UplinkGraph& other) const { return uplinks_ == other.uplinks_; }

    const fabric::Fabric& fabric() const { return *fabric_; }
    const fabric::PerNode<std::uint16_t>& capacities() const { return capacities_; }
    bool can_carry(NodeIndex node, Lid mlid) const { return fabric::entry_of(mlid) < capacities_[node]; }
    std::span<const Uplink> uplinks_of(NodeIndex node) const { return (*uplinks_)[node]; }

private:
    std::shared_ptr<const fabric::Fabric> fabric_;
    fabric::PerNode<std::uint16_t> capacities_;
    std::shared_ptr<const fabric::PerNode<std::vector<Uplink>>> uplinks_;
};

}  // namespace weft::multicast
