#include "routing/router.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "fabric/names.hpp"
#include "routing/balancer.hpp"
#include "routing/check.hpp"
#include "routing/destinations.hpp"
#include "routing/heights.hpp"
#include "routing/switch_graph.hpp"

namespace weft::routing {

// What a plan rested on, for the next one to build upon.
struct Basis {
    Heights heights;
    std::vector<Destination> destinations;
    std::size_t hosts_when_fresh = 0;
};

namespace {

using SharedTable = std::shared_ptr<const fabric::ForwardingTable>;

struct Draft {
    Basis basis;
    PerSwitch<fabric::ForwardingTable> tables;
};

SharedTable table_in_force(const Routes* routes, Guid guid) {
    if (routes == nullptr || !routes->fabric || !routes->tables) return nullptr;
    const std::optional<fabric::NodeIndex> node = routes->fabric->find_node(guid);
    return node ? (*routes->tables)[*node] : nullptr;
}

bool has_new_cable(const SwitchGraph& graph, const fabric::Fabric& before) {
    const fabric::Fabric& now = graph.fabric();
    return std::ranges::any_of(graph.channels(), [&](const Channel& channel) {
        const std::optional<fabric::PortIndex> port = before.find_port(now.id_of(channel.port));
        return !port || !before[*port].peer ||
               before.id_of(*before[*port].peer) != now.id_of(*now[channel.port].peer);
    });
}

Draft draft_afresh(const SwitchGraph& graph, const Destinations& destinations) {
    const Heights heights = choose_heights(graph, destinations.hosts());
    return {{heights, destinations.all(), destinations.host_count()},
            balance(graph, heights, destinations, PerSwitch<const fabric::ForwardingTable*>(graph.size()))};
}

// Not where keeping routes would keep a poor balance: a new cable would stay idle, and a plan that was
// made while most hosts were off did not know where traffic would come from.
bool can_repair(const SwitchGraph& graph, const Destinations& destinations, const Routes& previous) {
    return !has_new_cable(graph, *previous.fabric) &&
           destinations.host_count() <= 2 * previous.basis->hosts_when_fresh;
}

Draft draft_repair(const SwitchGraph& graph, const Destinations& destinations, const Routes& previous) {
    const Basis& basis = *previous.basis;
    Heights earlier_heights(graph.size());
    PerSwitch<const fabric::ForwardingTable*> earlier_tables(graph.size());
    for (const SwitchIndex then : basis.heights.indices()) {
        const fabric::NodeIndex node = previous.fabric->switches()[then.value()];
        if (const std::optional<SwitchIndex> now = graph.find((*previous.fabric)[node].guid)) {
            earlier_heights[*now] = basis.heights[then];
            earlier_tables[*now] = (*previous.tables)[node].get();
        }
    }
    const Heights heights = mend_heights(graph, earlier_heights);
    return {{heights, destinations.all(), basis.hosts_when_fresh},
            balance(graph, heights, destinations, earlier_tables)};
}

Draft make_draft(const SwitchGraph& graph, const Routes* previous) {
    if (previous == nullptr || !previous->basis) return draft_afresh(graph, Destinations{graph, {}});
    const Destinations destinations{graph, previous->basis->destinations};
    return can_repair(graph, destinations, *previous) ? draft_repair(graph, destinations, *previous)
                                                      : draft_afresh(graph, destinations);
}

std::vector<Problem> cut_to_capacity(const SwitchGraph& graph, PerSwitch<fabric::ForwardingTable>& tables) {
    std::vector<std::string> too_small;
    std::size_t highest_lid = 0;
    for (const SwitchIndex index : graph.switches()) {
        const fabric::Node& node = graph.fabric()[graph.node_of(index)];
        if (tables[index].size() <= node.forwarding_capacity) continue;
        highest_lid = tables[index].size() - 1;
        tables[index].resize(node.forwarding_capacity);
        too_small.push_back(
            fmt::format("{} ({} entries)", fabric::node_label(node), node.forwarding_capacity));
    }
    if (too_small.empty()) return {};
    return {{"forwarding_table_too_small",
             fmt::format("LIDs run up to {}, which is beyond the forwarding table of {}.", highest_lid,
                         listed(too_small))}};
}

std::shared_ptr<const fabric::ForwardingTables> share_unchanged(const SwitchGraph& graph,
                                                                PerSwitch<fabric::ForwardingTable> tables,
                                                                const Routes* previous) {
    fabric::ForwardingTables shared(graph.fabric().nodes().size());
    for (const SwitchIndex index : graph.switches()) {
        const fabric::NodeIndex node = graph.node_of(index);
        shared[node] = table_in_force(previous, graph.fabric()[node].guid);
        if (shared[node] && *shared[node] == tables[index]) continue;
        shared[node] = std::make_shared<const fabric::ForwardingTable>(std::move(tables[index]));
    }
    if (previous != nullptr && previous->tables && *previous->tables == shared) return previous->tables;
    return std::make_shared<const fabric::ForwardingTables>(std::move(shared));
}

std::shared_ptr<const fabric::PerNode<std::uint32_t>> heights_by_node(const SwitchGraph& graph,
                                                                      const Heights& heights) {
    fabric::PerNode<std::uint32_t> by_node(graph.fabric().nodes().size());
    for (const SwitchIndex index : graph.switches()) by_node[graph.node_of(index)] = heights[index].value();
    return std::make_shared<const fabric::PerNode<std::uint32_t>>(std::move(by_node));
}

}  // namespace

Routes route(std::shared_ptr<const fabric::Fabric> fabric, const Routes* previous) {
    const SwitchGraph graph{*fabric};
    Draft draft = make_draft(graph, previous);
    Routes routes{.fabric = std::move(fabric), .problems = cut_to_capacity(graph, draft.tables)};
    routes.tables = share_unchanged(graph, std::move(draft.tables), previous);
    routes.heights = heights_by_node(graph, draft.basis.heights);
    routes.basis = std::make_shared<const Basis>(std::move(draft.basis));
    std::ranges::move(problems_of(check(*routes.fabric, *routes.tables), *routes.fabric),
                      std::back_inserter(routes.problems));
    return routes;
}

}  // namespace weft::routing
