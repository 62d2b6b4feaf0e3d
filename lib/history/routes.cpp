#include "history/routes.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "base/sharing.hpp"
#include "fabric/cables.hpp"

namespace weft::history {
namespace {

using fabric::Fabric;
using fabric::NodeIndex;
using fabric::PortIndex;

SwitchRoutes unite_switch(const SwitchRoutes& earlier, SwitchRoutes later) {
    std::vector<Exit> exits;
    if (earlier.table != later.table) {
        for (const Lid lid : fabric::lids_that_differ(*earlier.table, *later.table))
            exits.push_back({lid, fabric::exit_for(*earlier.table, lid)});
    }
    for (const std::vector<Exit>* more : {&earlier.former_exits, &std::as_const(later).former_exits}) {
        const auto added = exits.insert(exits.end(), more->begin(), more->end());
        std::ranges::inplace_merge(exits, added);
    }
    exits.erase(std::ranges::unique(exits).begin(), exits.end());
    std::erase_if(exits, [&](Exit exit) {
        return exit.port == wire::no_route || exit.port == fabric::exit_for(*later.table, exit.lid);
    });
    later.former_exits = std::move(exits);
    return later;
}

// Follows every exit for one LID at a time, and enters each switch once for it.
class TrunkWalk {
public:
    TrunkWalk(const Routes& routes, const Fabric& fabric)
        : fabric_(fabric),
          routes_(fabric.nodes().size()),
          entered_for_(fabric.nodes().size()),
          is_crossed_(fabric.ports().size()) {
        for (const NodeIndex node : fabric.switches()) routes_[node] = routes.find(fabric[node].guid);
    }

    void follow(NodeIndex source, Lid lid) {
        for (waiting_.push_back(source); !waiting_.empty();) {
            const NodeIndex node = waiting_.back();
            waiting_.pop_back();
            if (std::exchange(entered_for_[node], lid) == lid || routes_[node] == nullptr) continue;
            leave(node, fabric::exit_for(*routes_[node]->table, lid));
            for (const Exit exit : std::ranges::equal_range(routes_[node]->former_exits, lid, {}, &Exit::lid))
                leave(node, exit.port);
        }
    }

    fabric::PortList crossed() const {
        fabric::PortList ports;
        for (const PortIndex port : is_crossed_.indices()) {
            if (is_crossed_[port] != 0) ports.push_back(port);
        }
        return ports;
    }

private:
    void leave(NodeIndex node, PortNumber number) {
        const std::optional<PortIndex> exit = fabric_.find_port(node, number);
        if (exit && number != PortNumber{0} && !fabric_[*exit].peer) is_crossed_[*exit] = 1;
        if (!exit || !joins_switches(fabric_, *exit)) return;
        const PortIndex entry = *fabric_[*exit].peer;
        is_crossed_[*exit] = is_crossed_[entry] = 1;
        waiting_.push_back(fabric_[entry].node);
    }

    const Fabric& fabric_;
    fabric::PerNode<const SwitchRoutes*> routes_;
    fabric::PerNode<Lid> entered_for_;
    fabric::PerPort<std::uint8_t> is_crossed_;
    std::vector<NodeIndex> waiting_;
};

// By switch, the one machine that it serves, or null for several.
std::map<NodeIndex, const fabric::PortList*> leaves_of(const Fabric& fabric,
                                                       std::span<const fabric::PortList> machines) {
    std::map<NodeIndex, const fabric::PortList*> leaves;
    for (const fabric::PortList& machine : machines) {
        for (const PortIndex port : machine) {
            if (!fabric[port].peer) continue;
            const auto leaf = leaves.try_emplace(fabric[*fabric[port].peer].node, &machine).first;
            if (leaf->second != &machine) leaf->second = nullptr;
        }
    }
    return leaves;
}

void follow_between(std::span<const fabric::PortList> machines, const Fabric& fabric, TrunkWalk& walk) {
    const auto leaves = leaves_of(fabric, machines);
    const auto follow_to = [&](Lid lid, const fabric::PortList& machine) {
        for (const auto& [leaf, only_machine] : leaves) {
            if (only_machine != &machine) walk.follow(leaf, lid);
        }
    };
    for (const fabric::PortList& machine : machines) {
        for (const PortIndex port : machine) {
            const std::size_t base = fabric[port].lid.value();
            for (const Lid lid : IdRange<Lid>{base, base + (std::size_t{1} << (fabric[port].lmc & 7U))})
                follow_to(lid, machine);
        }
    }
}

}  // namespace

const SwitchRoutes* Routes::find(Guid node) const {
    const auto found = std::ranges::lower_bound(switches, node, {}, &SwitchRoutes::node);
    return found != switches.end() && found->node == node ? &*found : nullptr;
}

RoutesPtr routes_of(const fabric::Snapshot& snapshot, const RoutesPtr& previous) {
    Routes routes;
    for (const NodeIndex node : snapshot.fabric->switches()) {
        if (snapshot.routes && (*snapshot.routes)[node])
            routes.switches.push_back({(*snapshot.fabric)[node].guid, (*snapshot.routes)[node]});
    }
    if (routes.switches.empty() && !snapshot.fabric->switches().empty()) return nullptr;
    return shared_if_same(std::move(routes), previous);
}

RoutesPtr unite(const RoutesPtr& earlier, const RoutesPtr& later) {
    if (earlier == later) return later;
    Routes routes = later ? *later : *earlier;
    routes.is_complete = earlier && later && earlier->is_complete && later->is_complete;
    if (!earlier || !later) return std::make_shared<const Routes>(std::move(routes));

    for (SwitchRoutes& one : routes.switches) {
        if (const SwitchRoutes* before = earlier->find(one.node)) one = unite_switch(*before, std::move(one));
    }
    for (const SwitchRoutes& lost : earlier->switches) {
        if (later->find(lost.node) == nullptr) routes.switches.push_back(lost);
    }
    std::ranges::sort(routes.switches, {}, &SwitchRoutes::node);
    return shared_if_same(std::move(routes), later);
}

RoutesPtr renumbered(const RoutesPtr& routes, const Fabric& from, const Fabric& to) {
    if (!routes || &from == &to) return routes;
    std::map<Lid, Lid> new_lids;
    for (const PortIndex port : from.end_ports()) {
        const std::optional<PortIndex> twin = to.find_end_port(from[port].guid);
        if (twin && to[*twin].lid != from[port].lid) new_lids[from[port].lid] = to[*twin].lid;
    }
    if (new_lids.empty()) return routes;

    Routes next = *routes;
    for (SwitchRoutes& one : next.switches) {
        fabric::ForwardingTable table = *one.table;
        for (const auto& [old_lid, new_lid] : new_lids) {
            table.resize(std::max<std::size_t>({table.size(), old_lid.value() + 1U, new_lid.value() + 1U}),
                         wire::no_route);
            table[old_lid.value()] = wire::no_route;
        }
        for (const auto& [old_lid, new_lid] : new_lids)
            table[new_lid.value()] = fabric::exit_for(*one.table, old_lid);
        one.table = std::make_shared<const fabric::ForwardingTable>(std::move(table));
        for (Exit& exit : one.former_exits) {
            if (const auto moved = new_lids.find(exit.lid); moved != new_lids.end()) exit.lid = moved->second;
        }
        std::ranges::sort(one.former_exits);
    }
    return std::make_shared<const Routes>(std::move(next));
}

fabric::ForwardingTables last_tables(const Routes& routes, const Fabric& fabric) {
    fabric::ForwardingTables tables(fabric.nodes().size());
    for (const NodeIndex node : fabric.switches()) {
        if (const SwitchRoutes* found = routes.find(fabric[node].guid)) tables[node] = found->table;
    }
    return tables;
}

fabric::PortList trunks_of(const fabric::Job& job, const Routes& routes, const Fabric& fabric) {
    TrunkWalk walk{routes, fabric};
    for (const fabric::Rail& rail : job.rails) {
        std::vector<fabric::PortList> machines;
        for (const Guid guid : rail) {
            if (const std::optional<PortIndex> port = fabric.find_end_port(guid)) machines.push_back({*port});
        }
        follow_between(machines, fabric, walk);
    }
    return walk.crossed();
}

fabric::PortList trunks_between(const Routes& routes, const Fabric& fabric,
                                std::span<const fabric::PortList> machines) {
    TrunkWalk walk{routes, fabric};
    follow_between(machines, fabric, walk);
    return walk.crossed();
}

}  // namespace weft::history
