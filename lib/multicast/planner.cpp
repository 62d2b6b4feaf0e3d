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

Trees update_changed_groups(std::shared_ptr<const MulticastDemand> demand, const Trees& previous) {
    Draft draft{previous.graph->fabric(), *previous.tables, *previous.loads};
    TreeBuilder builder{*previous.graph, draft};
    for (const auto& [mlid, members] : *previous.demand) {
        if (!demand->contains(mlid)) builder.update(mlid, {});
    }
    for (const auto& [mlid, members] : *demand) {
        const auto before = previous.demand->find(mlid);
        if (before == previous.demand->end() || before->second != members) builder.update(mlid, *members);
    }
    return trees_of(previous.graph, std::move(demand), draft);
}

}  // namespace

Trees plan_trees(std::shared_ptr<const UplinkGraph> graph, std::shared_ptr<const MulticastDemand> demand,
                 const Trees& previous) {
    Trees trees;
    if (graph == previous.graph) {
        trees = update_changed_groups(std::move(demand), previous);
    } else {
        MulticastTables tables = carried_over(previous, graph->fabric());
        trees = adopt_trees(std::move(graph), std::move(demand), std::move(tables));
    }
    if (*trees.tables == *previous.tables) trees.tables = previous.tables;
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
