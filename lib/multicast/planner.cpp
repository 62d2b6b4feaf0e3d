#include "multicast/planner.hpp"

#include <algorithm>

#include "fabric/names.hpp"
#include "multicast/tree_builder.hpp"

namespace weft::multicast {
namespace {

using fabric::MulticastDemand;
using fabric::MulticastTables;

std::vector<Problem> capacity_problems(const UplinkGraph& graph, const MulticastDemand& demand) {
    if (demand.empty()) return {};
    std::vector<std::string> too_small;
    for (const NodeIndex node : graph.fabric().switches()) {
        if (graph.can_carry(node, demand.rbegin()->first)) continue;
        too_small.push_back(fmt::format("{} ({} entries)", fabric::node_label(graph.fabric()[node]),
                                        graph.capacities()[node]));
    }
    std::vector<Problem> problems;
    report(problems, {"multicast_table_too_small", "switches cannot carry the groups with the highest MLIDs"},
           too_small);
    return problems;
}

MulticastTables carried_over(const Trees& previous, const fabric::Fabric& fabric) {
    const fabric::Fabric& before = previous.graph->fabric();
    MulticastTables tables(fabric.nodes().size());
    for (const NodeIndex node : fabric.switches()) {
        const std::optional<NodeIndex> then = before.find_node(fabric[node].guid);
        if (then && before[*then].port_count == fabric[node].port_count)
            tables[node] = (*previous.tables)[*then];
    }
    return tables;
}

std::size_t entries_in(const MulticastTables& tables) {
    std::size_t blocks = 0;
    for (const auto& table : tables) blocks = std::max(blocks, table ? table->block_count() : 0);
    return blocks * wire::MftBlock::size;
}

Trees trees_of(std::shared_ptr<const UplinkGraph> graph, std::shared_ptr<const MulticastDemand> demand,
               Draft& draft) {
    std::vector<Problem> problems = capacity_problems(*graph, *demand);
    return {.graph = std::move(graph),
            .demand = std::move(demand),
            .tables = std::make_shared<const MulticastTables>(draft.take_tables()),
            .problems = std::move(problems),
            .loads = std::make_shared<const Loads>(draft.loads())};
}

// Those that have come or gone, or are on another cable.
std::vector<Guid> moved_end_ports(const fabric::Fabric& before, const fabric::Fabric& after) {
    std::vector<Guid> ports;
    for (const PortIndex port : differences(before.ports(), after.ports())) {
        if (before[port].guid != after[port].guid || before[port].peer != after[port].peer)
            ports.insert(ports.end(), {before[port].guid, after[port].guid});
    }
    return ports;
}

Trees update_changed_groups(std::shared_ptr<const UplinkGraph> graph,
                            std::shared_ptr<const MulticastDemand> demand, const Trees& previous) {
    const std::vector<Guid> moved = moved_end_ports(previous.graph->fabric(), graph->fabric());
    std::vector<Lid> changed;
    for (const auto& [mlid, members] : *previous.demand) {
        if (demand != previous.demand && !demand->contains(mlid)) changed.push_back(mlid);
    }
    for (const auto& [mlid, members] : *demand) {
        const auto is_member = [&all = *members](Guid port) {
            return std::ranges::binary_search(all, port, {}, &fabric::MulticastMember::port);
        };
        const auto before = previous.demand->find(mlid);
        if (before == previous.demand->end() || before->second != members ||
            std::ranges::any_of(moved, is_member))
            changed.push_back(mlid);
    }
    if (changed.empty())
        return {graph, demand, previous.tables, capacity_problems(*graph, *demand), previous.loads};

    Draft draft{graph->fabric(), *previous.tables, *previous.loads};
    TreeBuilder builder{*graph, draft};
    for (const Lid mlid : changed) {
        const auto group = demand->find(mlid);
        builder.update(mlid,
                       group != demand->end() ? *group->second : std::span<const fabric::MulticastMember>{});
    }
    return trees_of(std::move(graph), std::move(demand), draft);
}

}  // namespace

Trees plan_trees(std::shared_ptr<const UplinkGraph> graph, std::shared_ptr<const MulticastDemand> demand,
                 const Trees& previous) {
    Trees trees;
    if (graph->shares_uplinks_with(*previous.graph)) {
        trees = update_changed_groups(std::move(graph), std::move(demand), previous);
    } else {
        MulticastTables tables = carried_over(previous, graph->fabric());
        trees = adopt_trees(std::move(graph), std::move(demand), std::move(tables));
    }
    if (trees.tables != previous.tables && *trees.tables == *previous.tables) trees.tables = previous.tables;
    return trees;
}

Trees adopt_trees(std::shared_ptr<const UplinkGraph> graph, std::shared_ptr<const MulticastDemand> demand,
                  MulticastTables found) {
    const std::size_t entries = entries_in(found);
    Loads loads = loads_of(graph->fabric(), found);
    Draft draft{graph->fabric(), std::move(found), std::move(loads)};
    TreeBuilder builder{*graph, draft};
    // Trees that go are the first to, so that their load steers no other.
    for (std::size_t entry = 0; entry < entries; ++entry) {
        if (!demand->contains(fabric::mlid_at(entry))) builder.update(fabric::mlid_at(entry), {});
    }
    for (const auto& [mlid, members] : *demand) builder.update(mlid, *members);
    return trees_of(std::move(graph), std::move(demand), draft);
}

}  // namespace weft::multicast
