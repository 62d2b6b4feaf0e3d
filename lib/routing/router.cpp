#include "routing/router.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "fabric/cables.hpp"
#include "fabric/changes.hpp"
#include "fabric/names.hpp"
#include "routing/bandwidth.hpp"
#include "routing/drafting.hpp"
#include "routing/last_exits.hpp"

namespace weft::routing {
namespace {

using FabricPtr = std::shared_ptr<const fabric::Fabric>;

// Moving every route disturbs running jobs, so it has to be worth this much.
constexpr double least_gain_of_a_fresh_plan = 1.05;

TableSource source_of(const fabric::Fabric& fabric, const fabric::ForwardingTables& tables) {
    return [&](Guid guid) {
        const std::optional<fabric::NodeIndex> node = fabric.find_node(guid);
        return node ? tables[*node] : nullptr;
    };
}

std::size_t longest_of(const fabric::ForwardingTables& tables) {
    std::size_t longest = 0;
    for (const SharedTable& table : tables) longest = std::max(longest, table ? table->size() : 0);
    return longest;
}

// The median, so that one switch with an odd top does not lengthen every table.
std::size_t usual_size_of(const fabric::ForwardingTables& tables) {
    std::vector<std::size_t> sizes;
    for (const SharedTable& table : tables) {
        if (table) sizes.push_back(table->size());
    }
    std::ranges::sort(sizes);
    return sizes.empty() ? 0 : sizes[(sizes.size() - 1) / 2];
}

std::vector<Problem> capacity_problems(const SwitchGraph& graph, const Destinations& destinations) {
    Lid highest;
    for (const Destination& destination : destinations.all()) highest = std::max(highest, destination.lid);
    std::vector<std::string> too_small;
    for (const SwitchIndex index : graph.switches()) {
        const fabric::Node& node = graph.fabric()[graph.node_of(index)];
        if (highest.value() >= node.forwarding_capacity)
            too_small.push_back(
                fmt::format("{} ({} entries)", fabric::node_label(node), node.forwarding_capacity));
    }
    if (too_small.empty()) return {};
    return {{"forwarding_table_too_small",
             fmt::format("LIDs run up to {}, which is beyond the forwarding table of {}.", highest,
                         listed(too_small))}};
}

std::vector<fabric::PortIndex> cables_at_another_rate(const fabric::Fabric& then, const fabric::Fabric& now) {
    std::vector<fabric::PortIndex> cables;
    for (const fabric::NodeIndex node : now.switches()) {
        const std::optional<fabric::NodeIndex> was = then.find_node(now[node].guid);
        for (const fabric::PortIndex port : now.ports_of(node)) {
            const std::optional<fabric::PortIndex> before =
                was ? then.find_port(*was, now[port].number) : std::nullopt;
            if (before && then[*before].rate != now[port].rate && joins_switches(then, *before) &&
                joins_switches(now, port))
                cables.push_back(port);
        }
    }
    return cables;
}

bool can_be_built_upon(const Routes& routes) {
    return routes.problems.empty() && routes.verdict.notes;
}

Routes checked(Routes routes, const Routes* previous) {
    routes.verdict = previous != nullptr
                         ? check_change({*previous->fabric, *previous->tables, previous->verdict},
                                        *routes.fabric, *routes.tables)
                         : check(*routes.fabric, *routes.tables);
    std::ranges::move(problems_of(routes.verdict, *routes.fabric), std::back_inserter(routes.problems));
    return routes;
}

// One call of the router, from the fabric to checked routes.
class RouterCall {
public:
    RouterCall(FabricPtr fabric, const Routes* previous, const fabric::ForwardingTables* found)
        : fabric_(std::move(fabric)), previous_(previous), graph_(*fabric_) {
        if (previous != nullptr) {
            in_force_ = source_of(*previous->fabric, *previous->tables);
            destinations_.emplace(graph_, previous->state->destinations.all(), longest_of(*previous->tables));
        } else {
            if (found != nullptr) in_force_ = source_of(*fabric_, *found);
            destinations_.emplace(graph_, std::span<const Destination>{},
                                  found != nullptr ? usual_size_of(*found) : 0);
        }
    }

    Routes from_scratch() const { return finish(draft_from_scratch(graph_, *destinations_)); }

    Routes adopt() const {
        std::optional<Draft> draft = draft_adoption(graph_, *destinations_, in_force_);
        return draft ? finish_or_start_over(*std::move(draft)) : from_scratch();
    }

    Routes repair() const {
        const SwitchGraph earlier{*previous_->fabric};
        return finish_or_start_over(draft_repair(graph_, *destinations_, earlier, *previous_->state,
                                                 in_force_, can_be_built_upon(*previous_)));
    }

private:
    Routes finish_or_start_over(Draft draft) const {
        const bool is_doubtful = draft.is_doubtful;
        Routes kept = finish(std::move(draft));
        if (!kept.verdict.credit_loop.empty()) return from_scratch();
        if (!is_doubtful) return kept;
        Routes fresh = from_scratch();
        const bool is_worth_it = permutation_bandwidth(*fabric_, *fresh.tables) >
                                 least_gain_of_a_fresh_plan * permutation_bandwidth(*fabric_, *kept.tables);
        return is_worth_it ? fresh : kept;
    }

    Routes finish(Draft draft) const {
        fabric::ForwardingTables tables(fabric_->nodes().size());
        for (const SwitchIndex index : graph_.switches()) {
            const fabric::NodeIndex node = graph_.node_of(index);
            SharedTable table = draft.tables.table_of(index);
            if (const std::size_t capacity = (*fabric_)[node].forwarding_capacity; capacity < table->size())
                table =
                    std::make_shared<const fabric::ForwardingTable>(table->data(), table->data() + capacity);
            tables[node] = in_force_(graph_.guid_of(index));
            if (!tables[node] || tables[node]->size() != table->size() ||
                !fabric::lids_that_differ(*tables[node], *table).empty())
                tables[node] = std::move(table);
        }
        return publish(std::move(tables), std::make_shared<const RouterState>(std::move(draft.state)));
    }

    Routes publish(fabric::ForwardingTables tables, std::shared_ptr<const RouterState> state) const {
        fabric::PerNode<std::uint32_t> ranks(fabric_->nodes().size());
        for (const SwitchIndex index : graph_.switches())
            ranks[graph_.node_of(index)] = state->ranks[index].value();
        const bool is_as_before = previous_ != nullptr && *previous_->tables == tables;
        Routes routes{.fabric = fabric_,
                      .tables = is_as_before
                                    ? previous_->tables
                                    : std::make_shared<const fabric::ForwardingTables>(std::move(tables)),
                      .problems = capacity_problems(graph_, *destinations_),
                      .ranks = std::make_shared<const fabric::PerNode<std::uint32_t>>(std::move(ranks)),
                      .state = std::move(state)};
        return checked(std::move(routes), previous_);
    }

    FabricPtr fabric_;
    const Routes* previous_;
    SwitchGraph graph_;
    TableSource in_force_ = [](Guid /*node*/) { return nullptr; };
    std::optional<Destinations> destinations_;
};

}  // namespace

Routes route(FabricPtr fabric, const Routes* previous) {
    if (previous == nullptr || !previous->state)
        return RouterCall{std::move(fabric), nullptr, nullptr}.from_scratch();
    Routes kept = *previous;
    kept.fabric = fabric;
    if (have_same_wiring(*previous->fabric, *fabric)) return kept;
    const auto tables =
        can_be_built_upon(*previous)
            ? with_last_exits(*previous->tables, previous->state->destinations, *previous->fabric, *fabric)
            : std::nullopt;
    if (tables) {
        kept.tables = shared_if_same(*tables, previous->tables);
        return checked(std::move(kept), previous);
    }

    const std::vector<fabric::PortIndex> retrained = cables_at_another_rate(*previous->fabric, *fabric);
    if (retrained.empty()) return RouterCall{std::move(fabric), previous, nullptr}.repair();
    // Such a cable was lost, and a new one has come, which draws the share that suits its rate.
    const Routes meanwhile = RouterCall{without_cables(fabric, retrained), previous, nullptr}.repair();
    return RouterCall{std::move(fabric), &meanwhile, nullptr}.repair();
}

Routes adopt_routes(FabricPtr fabric, const fabric::ForwardingTables& found) {
    return RouterCall{std::move(fabric), nullptr, &found}.adopt();
}

}  // namespace weft::routing
