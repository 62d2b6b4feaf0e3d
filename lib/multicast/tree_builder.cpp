#include "multicast/tree_builder.hpp"

#include <algorithm>

namespace weft::multicast {

TreeBuilder::TreeBuilder(const UplinkGraph& graph, Draft& draft)
    : graph_(graph),
      fabric_(graph.fabric()),
      draft_(draft),
      nodes_(fabric_.nodes().size()),
      exits_(fabric_.nodes().size()) {}

void TreeBuilder::update(Lid mlid, std::span<const fabric::MulticastMember> members) {
    mlid_ = mlid;
    place_members(members);
    adopt_branches();
    prune();
    graft();
    write_tables();
}

void TreeBuilder::add_switch(NodeIndex node) {
    if (!std::exchange(nodes_[node].is_in_tree, true)) touched_.push_back(node);
}

void TreeBuilder::add_uplink(const Uplink& uplink) {
    const NodeIndex from = fabric_[uplink.port].node;
    add_switch(from);
    add_switch(uplink.to);
    nodes_[from].uplink = uplink;
    ++nodes_[uplink.to].downlinks;
}

NodeIndex TreeBuilder::root_of(NodeIndex node) const {
    while (nodes_[node].uplink) node = nodes_[node].uplink->to;
    return node;
}

// Hosts that are cabled back to back need no table.
void TreeBuilder::place_members(std::span<const fabric::MulticastMember> members) {
    for (const fabric::MulticastMember& member : members) {
        std::optional<PortIndex> outlet = fabric_.find_end_port(member.port);
        if (outlet && !fabric_.node_of(*outlet).is_switch()) outlet = fabric_[*outlet].peer;
        if (!outlet || !fabric_.node_of(*outlet).is_switch() ||
            !graph_.can_carry(fabric_[*outlet].node, mlid_))
            continue;
        const fabric::Port& port = fabric_[*outlet];
        add_switch(port.node);
        nodes_[port.node].has_member = true;
        if (member.receives) exits_[port.node].set(port.number.value());
    }
}

// A cable is a branch if both its ends say so.
void TreeBuilder::adopt_branches() {
    for (const NodeIndex node : fabric_.switches()) {
        const fabric::PortSet exits = draft_.exits(node, mlid_);
        if (exits.none()) continue;
        add_switch(node);
        const auto is_branch = [&](const Uplink& uplink) {
            const fabric::Port& port = fabric_[uplink.port];
            return exits[port.number.value()] && graph_.can_carry(node, mlid_) &&
                   graph_.can_carry(uplink.to, mlid_) &&
                   draft_.exits(uplink.to, mlid_)[fabric_[*port.peer].number.value()];
        };
        const std::span<const Uplink> uplinks = graph_.uplinks_of(node);
        if (const auto found = std::ranges::find_if(uplinks, is_branch); found != uplinks.end())
            add_uplink(*found);
    }
}

void TreeBuilder::prune() {
    // From below, the switches that lead down to no member.
    for (const NodeIndex start : touched_) {
        for (TreeNode* entry = &nodes_[start];
             entry->is_in_tree && !entry->has_member && entry->downlinks == 0;) {
            const std::optional<Uplink> uplink = std::exchange(*entry, {}).uplink;
            if (!uplink) break;
            entry = &nodes_[uplink->to];
            --entry->downlinks;
        }
    }
    // From above, the stem over the highest switch at which members' paths part.
    for (const NodeIndex start : touched_) {
        const auto is_stem = [&](NodeIndex node) {
            return !nodes_[node].has_member && nodes_[node].downlinks == 1;
        };
        if (!nodes_[start].is_in_tree || is_stem(start)) continue;
        NodeIndex top = start;
        while (nodes_[top].uplink && is_stem(nodes_[top].uplink->to)) top = nodes_[top].uplink->to;
        if (nodes_[top].uplink) continue;
        std::optional<Uplink> cut = std::exchange(nodes_[start].uplink, std::nullopt);
        while (cut) cut = std::exchange(nodes_[cut->to], {}).uplink;
    }
}

// Each part is joined to the first that it can reach. There is one such part unless a table is too small.
void TreeBuilder::graft() {
    std::vector<NodeIndex> parts;
    std::ranges::copy_if(touched_, std::back_inserter(parts),
                         [&](NodeIndex node) { return nodes_[node].is_in_tree && !nodes_[node].uplink; });
    // Newcomers join the tree that is there, and not each other first.
    std::ranges::stable_partition(parts, [&](NodeIndex node) { return nodes_[node].downlinks > 0; });

    std::vector<NodeIndex> islands;
    for (const NodeIndex part : parts) {
        const auto joins = [&](NodeIndex island) {
            const std::array roots{root_of(island), root_of(part)};
            if (roots.front() == roots.back()) return true;
            const std::vector<Uplink> added = merger_.between(mlid_, roots);
            for (const Uplink& uplink : added) add_uplink(uplink);
            return !added.empty();
        };
        if (std::ranges::none_of(islands, joins)) islands.push_back(part);
    }
}

void TreeBuilder::write_tables() {
    for (const NodeIndex node : touched_) {
        const std::optional<Uplink> uplink = nodes_[node].uplink;
        if (!uplink) continue;
        const fabric::Port& port = fabric_[uplink->port];
        exits_[node].set(port.number.value());
        exits_[uplink->to].set(fabric_[*port.peer].number.value());
    }
    // A switch that was pruned and then grafted on again is listed twice.
    for (const NodeIndex node : touched_) draft_.set_exits(node, mlid_, exits_[node]);
    for (const NodeIndex node : touched_) {
        nodes_[node] = {};
        exits_[node].reset();
    }
    touched_.clear();
}

}  // namespace weft::multicast
