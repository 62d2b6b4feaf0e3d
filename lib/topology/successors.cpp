#include "topology/successors.hpp"

#include <algorithm>
#include <map>

namespace weft::topology {

using fabric::Fabric;
using fabric::NodeIndex;
using fabric::PortIndex;

namespace {

std::optional<NodeIndex> replacement_of(const Fabric& before, const Fabric& after,
                                        const Successors& successors, const fabric::PerNode<bool>& is_taken,
                                        NodeIndex gone) {
    std::map<NodeIndex, unsigned> cables_taken_over;
    for (const PortIndex port : before.ports_of(gone)) {
        const std::optional<PortIndex> peer = before[port].peer;
        const auto socket = peer ? successor_port(before, after, successors, *peer) : std::nullopt;
        if (!socket || !after[*socket].peer) continue;
        const NodeIndex replacement = after[*after[*socket].peer].node;
        if (!is_taken[replacement] && after[replacement].type == before[gone].type)
            ++cables_taken_over[replacement];
    }
    if (cables_taken_over.empty()) return std::nullopt;
    return std::ranges::max_element(cables_taken_over, {}, [](const auto& entry) { return entry.second; })
        ->first;
}

}  // namespace

std::optional<PortIndex> successor_port(const Fabric& before, const Fabric& after,
                                        const Successors& successors, PortIndex port) {
    const std::optional<NodeIndex> node = successors[before[port].node];
    return node ? after.find_port(*node, before[port].number) : std::nullopt;
}

Successors find_successors(const Fabric& before, const Fabric& after) {
    Successors successors(before.nodes().size());
    fabric::PerNode<bool> is_taken(after.nodes().size());
    // A node is recognised by its neighbours, which may first have to be recognised by theirs.
    std::vector<NodeIndex> recognised;
    const auto recognise = [&](NodeIndex node, std::optional<NodeIndex> successor) {
        if (!successor) return;
        successors[node] = successor;
        is_taken[*successor] = true;
        recognised.push_back(node);
    };
    for (const NodeIndex node : before.nodes().indices()) recognise(node, after.find_node(before[node].guid));
    while (!recognised.empty()) {
        const NodeIndex node = recognised.back();
        recognised.pop_back();
        for (const PortIndex port : before.ports_of(node)) {
            const std::optional<PortIndex> peer = before[port].peer;
            if (!peer || successors[before[*peer].node]) continue;
            recognise(before[*peer].node,
                      replacement_of(before, after, successors, is_taken, before[*peer].node));
        }
    }
    return successors;
}

}  // namespace weft::topology
