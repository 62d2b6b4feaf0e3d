#include "topology/levels.hpp"

#include <algorithm>
#include <iterator>
#include <set>

#include "fabric/cables.hpp"

namespace weft::topology {

using fabric::Fabric;
using fabric::NodeIndex;
using fabric::PortIndex;

NodeSets::NodeSets(const Fabric& fabric) {
    for (const NodeIndex node : fabric.nodes().indices()) parents_.push_back(node);
}

void NodeSets::join(NodeIndex one, NodeIndex other) {
    const NodeIndex root = set_of(other);
    parents_[set_of(one)] = root;
}

NodeIndex NodeSets::set_of(NodeIndex node) {
    while (parents_[node] != node) node = parents_[node] = parents_[parents_[node]];
    return node;
}

Levels::Levels(const Fabric& fabric)
    : switches_(fabric.switches()),
      neighbours_(fabric.nodes().size()),
      host_ports_(fabric.nodes().size()),
      levels_(fabric.nodes().size()) {
    for (const NodeIndex node : switches_) {
        std::set<NodeIndex> neighbours;
        for (const PortIndex port : fabric.ports_of(node)) {
            if (joins_switches(fabric, port)) {
                neighbours.insert(fabric[*fabric[port].peer].node);
            } else if (fabric[port].peer && !leads_to_built_in(fabric, port)) {
                host_ports_[node].push_back(port);
            }
        }
        neighbours.erase(node);
        neighbours_[node].assign(neighbours.begin(), neighbours.end());
    }
    Nodes leaves;
    std::ranges::copy_if(switches_, std::back_inserter(leaves), [&](NodeIndex node) {
        return !host_ports_[node].empty() && !is_spine_with_hosts(node);
    });
    count_from(leaves);
    std::ranges::copy_if(switches_, std::back_inserter(leaves),
                         [&](NodeIndex node) { return is_empty_leaf(node); });
    count_from(std::move(leaves));
}

// Managers and storage are often cabled to spines, which then have far fewer hosts than the leaves have.
bool Levels::is_spine_with_hosts(NodeIndex node) const {
    const std::size_t fuller = std::ranges::count_if(neighbours_[node], [&](NodeIndex neighbour) {
        return host_ports_[neighbour].size() > 2 * host_ports_[node].size();
    });
    return fuller >= 2 && 2 * fuller >= neighbours_[node].size();
}

// A leaf whose hosts are all off is as far from other hosts as a core, but is cabled as some leaf is.
bool Levels::is_empty_leaf(NodeIndex node) const {
    return levels_[node] == 3 &&
           std::ranges::any_of(neighbours_[neighbours_[node].front()], [&](NodeIndex other) {
               return levels_[other] == 1 && std::ranges::includes(neighbours_[other], neighbours_[node]);
           });
}

void Levels::count_from(Nodes leaves) {
    std::ranges::fill(levels_, 0);
    for (const NodeIndex leaf : leaves) levels_[leaf] = 1;
    Nodes reached = std::move(leaves);
    for (std::size_t next = 0; next < reached.size(); ++next) {
        const NodeIndex node = reached[next];
        for (const NodeIndex neighbour : neighbours_[node]) {
            if (levels_[neighbour] != 0) continue;
            levels_[neighbour] = levels_[node] + 1;
            reached.push_back(neighbour);
        }
    }
    for (const NodeIndex node : switches_) levels_[node] = std::max(levels_[node], 1U);  // if no host is on
}

unsigned Levels::highest() const {
    return levels_.empty() ? 0 : std::ranges::max(levels_);
}

void Levels::join_up_to(unsigned level, NodeSets& sets) const {
    for (const NodeIndex node : switches_) {
        for (const NodeIndex neighbour : neighbours_[node]) {
            if (std::max(levels_[node], levels_[neighbour]) <= level) sets.join(node, neighbour);
        }
    }
}

}  // namespace weft::topology
