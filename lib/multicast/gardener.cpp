#include "multicast/gardener.hpp"

#include <algorithm>

namespace weft::multicast {

Gardener::Gardener(const Terrain& terrain, Draft& draft)
    : terrain_(terrain),
      fabric_(terrain.fabric()),
      draft_(draft),
      forks_(fabric_.nodes().size()),
      exits_(fabric_.nodes().size()) {}

void Gardener::tend(Lid mlid, std::span<const fabric::MulticastMember> members) {
    mlid_ = mlid;
    place_members(members);
    adopt_branches();
    prune();
    graft();
    write_down();
}

void Gardener::take_in(NodeIndex node) {
    if (!std::exchange(forks_[node].is_in_tree, true)) touched_.push_back(node);
}

void Gardener::add_uplink(const Uplink& uplink) {
    const NodeIndex from = fabric_[uplink.port].node;
    take_in(from);
    take_in(uplink.to);
    forks_[from].uplink = uplink;
    ++forks_[uplink.to].downlinks;
}

NodeIndex Gardener::root_of(NodeIndex node) const {
    while (forks_[node].uplink) node = forks_[node].uplink->to;
    return node;
}

// Hosts that are cabled back to back need no table.
void Gardener::place_members(std::span<const fabric::MulticastMember> members) {
    for (const fabric::MulticastMember& member : members) {
        std::optional<PortIndex> outlet = fabric_.find_end_port(member.port);
        if (outlet && !fabric_.node_of(*outlet).is_switch()) outlet = fabric_[*outlet].peer;
        if (!outlet || !fabric_.node_of(*outlet).is_switch() ||
            !terrain_.can_carry(fabric_[*outlet].node, mlid_))
            continue;
        const fabric::Port& port = fabric_[*outlet];
        take_in(port.node);
        forks_[port.node].has_member = true;
        if (member.receives) exits_[port.node].set(port.number.value());
    }
}

// A cable is a branch if both its ends say so.
void Gardener::adopt_branches() {
    for (const NodeIndex node : fabric_.switches()) {
        const fabric::PortSet exits = draft_.exits(node, mlid_);
        if (exits.none()) continue;
        take_in(node);
        const auto is_branch = [&](const Uplink& uplink) {
            const fabric::Port& port = fabric_[uplink.port];
            return exits[port.number.value()] && terrain_.can_carry(node, mlid_) &&
                   terrain_.can_carry(uplink.to, mlid_) &&
                   draft_.exits(uplink.to, mlid_)[fabric_[*port.peer].number.value()];
        };
        const std::span<const Uplink> uplinks = terrain_.uplinks_of(node);
        if (const auto found = std::ranges::find_if(uplinks, is_branch); found != uplinks.end())
            add_uplink(*found);
    }
}

void Gardener::prune() {
    // From below, the switches that lead down to no member.
    for (const NodeIndex start : touched_) {
        for (Fork* fork = &forks_[start]; fork->is_in_tree && !fork->has_member && fork->downlinks == 0;) {
            const std::optional<Uplink> uplink = std::exchange(*fork, {}).uplink;
            if (!uplink) break;
            fork = &forks_[uplink->to];
            --fork->downlinks;
        }
    }
    // From above, the trunk over the highest switch at which members' ways part.
    for (const NodeIndex start : touched_) {
        const auto is_trunk = [&](NodeIndex node) {
            return !forks_[node].has_member && forks_[node].downlinks == 1;
        };
        if (!forks_[start].is_in_tree || is_trunk(start)) continue;
        NodeIndex top = start;
        while (forks_[top].uplink && is_trunk(forks_[top].uplink->to)) top = forks_[top].uplink->to;
        if (forks_[top].uplink) continue;
        std::optional<Uplink> cut = std::exchange(forks_[start].uplink, std::nullopt);
        while (cut) cut = std::exchange(forks_[cut->to], {}).uplink;
    }
}

// Each part is joined to the first that it can reach. There is one such part unless a table is too small.
void Gardener::graft() {
    std::vector<NodeIndex> parts;
    std::ranges::copy_if(touched_, std::back_inserter(parts),
                         [&](NodeIndex node) { return forks_[node].is_in_tree && !forks_[node].uplink; });
    // Newcomers join the tree that is there, and not each other first.
    std::ranges::stable_partition(parts, [&](NodeIndex node) { return forks_[node].downlinks > 0; });

    std::vector<NodeIndex> islands;
    for (const NodeIndex part : parts) {
        const auto joins = [&](NodeIndex island) {
            const std::array roots{root_of(island), root_of(part)};
            if (roots.front() == roots.back()) return true;
            const std::vector<Uplink> added = junctions_.between(mlid_, roots);
            for (const Uplink& uplink : added) add_uplink(uplink);
            return !added.empty();
        };
        if (std::ranges::none_of(islands, joins)) islands.push_back(part);
    }
}

void Gardener::write_down() {
    for (const NodeIndex node : touched_) {
        const std::optional<Uplink> uplink = forks_[node].uplink;
        if (!uplink) continue;
        const fabric::Port& port = fabric_[uplink->port];
        exits_[node].set(port.number.value());
        exits_[uplink->to].set(fabric_[*port.peer].number.value());
    }
    // A switch that was pruned and then grafted on again is listed twice.
    for (const NodeIndex node : touched_) draft_.set_exits(node, mlid_, exits_[node]);
    for (const NodeIndex node : touched_) {
        forks_[node] = {};
        exits_[node].reset();
    }
    touched_.clear();
}

}  // namespace weft::multicast
