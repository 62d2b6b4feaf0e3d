#include "multicast/tree_merge.hpp"

#include <algorithm>
#include <functional>

namespace weft::multicast {

TreeMerger::TreeMerger(const UplinkGraph& graph, const Loads& loads, const TreeNodes& nodes)
    : graph_(graph), loads_(loads), nodes_(nodes), reaches_(nodes.size()) {}

// Dijkstra's search from both roots at once.
std::vector<Uplink> TreeMerger::between(Lid mlid, std::array<NodeIndex, 2> roots) {
    for (const NodeIndex node : reached_) reaches_[node] = {};
    reached_.clear();
    frontier_.clear();
    best_ = {unreached, {}};
    for (std::size_t side = 0; side < roots.size(); ++side) reach({0, roots[side], side}, std::nullopt);

    while (!frontier_.empty() && frontier_.front().cost < best_.first) {
        std::ranges::pop_heap(frontier_, std::greater{});
        const Step step = frontier_.back();
        frontier_.pop_back();
        if (step.cost == reaches_[step.node][step.side].cost) climb_from(step, mlid);
    }
    return best_.first == unreached ? std::vector<Uplink>{} : uplinks_to(best_.second);
}

TreeMerger::Cost TreeMerger::cost_of_adding(NodeIndex node) const {
    return nodes_[node].is_in_tree ? 0 : loads_.of_switches[node];
}

void TreeMerger::reach(const Step& step, std::optional<Uplink> by) {
    std::array<Reach, 2>& reaches = reaches_[step.node];
    if (step.cost >= std::min(reaches[step.side].cost, best_.first)) return;
    reaches[step.side] = {step.cost, by};
    reached_.push_back(step.node);
    frontier_.push_back(step);
    std::ranges::push_heap(frontier_, std::greater{});
    if (const Cost other = reaches[1 - step.side].cost; other != unreached)
        best_ = std::min(best_, {step.cost + other + cost_of_adding(step.node), step.node});
}

// A switch that has its uplink must keep to it, which costs nothing.
void TreeMerger::climb_from(const Step& step, Lid mlid) {
    if (const std::optional<Uplink> uplink = nodes_[step.node].uplink) {
        reach({step.cost, uplink->to, step.side}, uplink);
        return;
    }
    const Cost cost = step.cost + cable_cost + cost_of_adding(step.node);
    for (const Uplink& uplink : graph_.uplinks_of(step.node)) {
        if (graph_.can_carry(uplink.to, mlid))
            reach({cost + loads_.of_ports[uplink.port], uplink.to, step.side}, uplink);
    }
}

// The two paths share no new cable, since a meeting point below that cable would have been cheaper.
std::vector<Uplink> TreeMerger::uplinks_to(NodeIndex meeting_point) const {
    std::vector<Uplink> added;
    for (const std::size_t side : {0U, 1U}) {
        for (NodeIndex at = meeting_point; const std::optional<Uplink> uplink = reaches_[at][side].by;) {
            at = graph_.fabric()[uplink->port].node;
            if (!nodes_[at].uplink) added.push_back(*uplink);
        }
    }
    return added;
}

}  // namespace weft::multicast
