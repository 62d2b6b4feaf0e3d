// How far each switch is from the hosts, and which switches belong together. Only the cables count, so no
// name can mislead it.
#pragma once

#include <vector>

#include "fabric/fabric.hpp"

namespace weft::topology {

// Sets of nodes that grow by joining.
class NodeSets {
public:
    explicit NodeSets(const fabric::Fabric& fabric);

    void join(fabric::NodeIndex one, fabric::NodeIndex other);
    fabric::NodeIndex set_of(fabric::NodeIndex node);  // one member, the same for all

private:
    fabric::PerNode<fabric::NodeIndex> parents_;
};

class Levels {
public:
    explicit Levels(const fabric::Fabric& fabric);

    // 0 for hosts and routers, 1 for leaves, and one more for each cable from the nearest leaf.
    unsigned of(fabric::NodeIndex node) const { return levels_[node]; }
    unsigned highest() const;

    // The ports of a switch that hosts and routers are cabled to.
    const std::vector<fabric::PortIndex>& host_ports(fabric::NodeIndex node) const {
        return host_ports_[node];
    }

    // Joins the switches that reach one another without going above a level.
    void join_up_to(unsigned level, NodeSets& sets) const;

private:
    using Nodes = std::vector<fabric::NodeIndex>;

    bool is_spine_with_hosts(fabric::NodeIndex node) const;
    bool is_empty_leaf(fabric::NodeIndex node) const;
    void count_from(Nodes leaves);

    Nodes switches_;
    fabric::PerNode<Nodes> neighbours_;  // other switches, in order and each once
    fabric::PerNode<std::vector<fabric::PortIndex>> host_ports_;
    fabric::PerNode<unsigned> levels_;
};

}  // namespace weft::topology
