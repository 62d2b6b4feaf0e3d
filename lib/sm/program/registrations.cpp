#include "sm/program/registrations.hpp"

#include "base/waiting.hpp"
#include "fabric/changes.hpp"
#include "sm/oracle.hpp"
#include "sm/program/mft.hpp"

namespace weft::sm {
namespace {

fabric::PerNode<std::uint16_t> multicast_capacities(const Writing& writing) {
    const fabric::Fabric& fabric = writing.fabric();
    fabric::PerNode<std::uint16_t> capacities(fabric.nodes().size());
    for (const fabric::NodeIndex node : fabric.switches()) {
        const std::optional<wire::SwitchInfo>& info = writing.device_of(fabric[node].first_port).switch_info;
        if (info && !is_left_out_of_trees(writing, node)) capacities[node] = info->multicast_fdb_cap;
    }
    return capacities;
}

}  // namespace

void Registrations::set(std::shared_ptr<const fabric::MulticastDemand> demand) {
    if (*demand == *demand_) return;
    demand_ = std::move(demand);
    has_changes_ = true;
}

void Registrations::set(std::shared_ptr<const fabric::AliasGuids> aliases) {
    if (*aliases == *aliases_) return;
    // Those that were restored from disk are in the ports, though this manager has not written them.
    if (!written_aliases_) guid_info_writer_.expect(*aliases);
    aliases_ = std::move(aliases);
    has_changes_ = true;
}

Task<> Registrations::take_over(DeviceAccess& access) {
    trees_ = {};
    const std::shared_ptr<const fabric::MulticastDemand> demand = demand_;
    co_await read_mfts_to_adopt(access, fabric::blocks_of(*demand));
    doubt_registrations(access.inventory(), *demand);
}

Task<> Registrations::look_for_stale_mft_entries(DeviceAccess& access, std::size_t shares_in_a_round) {
    const bool found = co_await stale_search_.read_next_share(access, shares_in_a_round);
    has_changes_ = has_changes_ || found;
}

std::shared_ptr<const multicast::UplinkGraph> Registrations::reusable_graph(
    const routing::Routes& routes, const fabric::PerNode<std::uint16_t>& capacities) const {
    if (!trees_.graph || ranks_ != routes.ranks || trees_.graph->capacities() != capacities) return nullptr;
    if (&trees_.graph->fabric() == routes.fabric.get()) return trees_.graph;
    const std::optional<fabric::FabricDelta> delta = delta_between(trees_.graph->fabric(), *routes.fabric);
    if (!delta || delta->changes_trunks) return nullptr;
    return std::make_shared<const multicast::UplinkGraph>(trees_.graph->on(routes.fabric));
}

Task<> Registrations::plan_trees(const Writing& writing) {
    const routing::Routes& routes = writing.plan.routes;
    fabric::PerNode<std::uint16_t> capacities = multicast_capacities(writing);
    std::shared_ptr<const multicast::UplinkGraph> reusable = reusable_graph(routes, capacities);
    if (reusable && reusable == trees_.graph && demand_ == trees_.demand) co_return;

    fabric::MulticastTables found;
    if (!trees_.graph) found = confirmed_mfts(writing.access.inventory(), writing.fabric());
    auto job = [routes, graph = std::move(reusable), capacities = std::move(capacities), demand = demand_,
                previous = trees_, found = std::move(found)]() mutable {
        if (!graph)
            graph = std::make_shared<const multicast::UplinkGraph>(routes.fabric, *routes.ranks,
                                                                   std::move(capacities));
        return previous.graph ? multicast::plan_trees(graph, demand, previous)
                              : multicast::adopt_trees(graph, demand, std::move(found));
    };
    multicast::Trees trees = co_await compute_on(planner_, std::move(job));
    if (oracle_ != nullptr) oracle_->check_trees(routes, trees_, trees);
    trees_ = std::move(trees);
    ranks_ = routes.ranks;
}

Task<> Registrations::write(Writing& writing) {
    has_changes_ = false;
    co_await plan_trees(writing);

    co_await write_mfts(writing, trees_);
    // A switch has just refused its table, so the next trees go round it.
    if (trees_.graph->capacities() != multicast_capacities(writing)) has_changes_ = true;
    // Only a sweep that has looked at the fabric can have found a port that lost its aliases.
    if (writing.yields_to != nullptr && aliases_ == written_aliases_) co_return;
    written_aliases_ = aliases_;
    alias_refusers_ = co_await guid_info_writer_.write(writing, *written_aliases_);
}

std::shared_ptr<const fabric::MulticastTables> Registrations::tables_for(
    const routing::Routes& routes) const {
    const bool are_for_them =
        trees_.graph && ranks_ == routes.ranks && have_same_wiring(trees_.graph->fabric(), *routes.fabric);
    return are_for_them ? trees_.tables : nullptr;
}

std::vector<Problem> Registrations::problems() const {
    std::vector<Problem> problems = trees_.problems;
    report(problems, {"aliases_refused", "ports do not take their alias GUIDs", Problem::Severity::warning},
           alias_refusers_);
    return problems;
}

}  // namespace weft::sm
