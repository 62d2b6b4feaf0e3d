#include "links/trunk_capacity.hpp"

#include "fabric/cables.hpp"
#include "topology/levels.hpp"

namespace weft::links {

TrunkCapacity::TrunkCapacity(const fabric::Fabric& fabric) {
    const topology::Levels levels{fabric};
    for (const fabric::NodeIndex node : fabric.switches()) levels_[fabric[node].guid] = levels.of(node);
    for (const fabric::PortIndex port : fabric.ports().indices()) {
        if (!joins_switches(fabric, port)) continue;
        const Guid node = fabric.node_of(port).guid;
        const fabric::PortIndex peer = *fabric[port].peer;
        capacities_[{node, direction(node, fabric.node_of(peer).guid)}].bits_per_second +=
            fabric[port].rate.data().bits_per_second;
        if (port < peer) ++trunk_count_;
    }
}

TrunkCapacity::Direction TrunkCapacity::direction(Guid from, Guid to) const {
    const auto here = levels_.find(from);
    const auto there = levels_.find(to);
    if (here == levels_.end() || there == levels_.end() || here->second == there->second)
        return Direction::across;
    return here->second < there->second ? Direction::up : Direction::down;
}

BitRate TrunkCapacity::of(Guid node, Direction direction) const {
    const auto found = capacities_.find({node, direction});
    return found != capacities_.end() ? found->second : BitRate{};
}

}  // namespace weft::links
