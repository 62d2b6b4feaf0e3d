#include "sm/program/registrations.hpp"

#include "base/waiting.hpp"
#include "sm/program/mft.hpp"

namespace weft::sm {
namespace {

fabric::PerNode<std::uint16_t> multicast_capacities(const Writing& writing) {
    const fabric::Fabric& fabric = writing.fabric();
    fabric::PerNode<std::uint16_t> capacities(fabric.nodes().size());
    for (const fabric::NodeIndex node : fabric.switches()) {
        const std::optional<wire::SwitchInfo>& info = writing.device_of(fabric[node].first_port).switch_info;
        if (info && !is_left_out_of_trees(writing, node)) capacities[node] = info->multicast_capacity;
    }
    return capacities;
}

// Routes keep their fabric for as long as the wiring stays the same.
bool were_made_for(const multicast::Trees& trees, const routing::Routes& routes) {
    return trees.terrain && &trees.terrain->fabric() == routes.fabric.get();
}

}  // namespace

void Registrations::set(std::shared_ptr<const fabric::MulticastDemand> demand) {
    if (*demand == *demand_) return;
    demand_ = std::move(demand);
    has_news_ = true;
}

void Registrations::set(std::shared_ptr<const fabric::AliasGuids> aliases) {
    if (*aliases == *aliases_) return;
    // Those that were restored from disk are in the ports, though this manager has not written them.
    if (!written_aliases_) alias_writer_.expect(*aliases);
    aliases_ = std::move(aliases);
    has_news_ = true;
}

Task<> Registrations::take_over(DeviceAccess& access) {
    trees_ = {};
    const std::shared_ptr<const fabric::MulticastDemand> demand = demand_;
    co_await read_inherited_trees(access, fabric::blocks_of(*demand));
    doubt_registrations(access.inventory(), *demand);
}

Task<> Registrations::look_for_leftovers(DeviceAccess& access, std::size_t shares_in_a_round) {
    const bool found = co_await leftovers_.read_next_share(access, shares_in_a_round);
    has_news_ = has_news_ || found;
}

Task<multicast::Trees> Registrations::plan_trees(const Writing& writing) const {
    const routing::Routes& routes = writing.plan.routes;
    fabric::MulticastTables found;
    if (!trees_.terrain) found = held_multicast_tables(writing.access.inventory(), writing.fabric());
    auto job = [routes, capacities = multicast_capacities(writing), demand = demand_, previous = trees_,
                found = std::move(found)]() mutable {
        std::shared_ptr<const multicast::Terrain> terrain = previous.terrain;
        if (!were_made_for(previous, routes) || terrain->capacities() != capacities)
            terrain = std::make_shared<const multicast::Terrain>(routes.fabric, *routes.heights,
                                                                 std::move(capacities));
        return previous.terrain ? multicast::plan_trees(terrain, demand, previous)
                                : multicast::adopt_trees(terrain, demand, std::move(found));
    };
    return compute_on(planner_, std::move(job));
}

Task<> Registrations::write(Writing& writing) {
    has_news_ = false;
    trees_ = co_await plan_trees(writing);
    co_await write_multicast(writing, trees_);
    // A switch has just refused its table, so the next trees go round it.
    if (trees_.terrain->capacities() != multicast_capacities(writing)) has_news_ = true;
    // Only a pass that has looked at the fabric can have found a port that lost its aliases.
    if (writing.yields_to != nullptr && aliases_ == written_aliases_) co_return;
    written_aliases_ = aliases_;
    alias_refusers_ = co_await alias_writer_.write(writing, *written_aliases_);
}

std::shared_ptr<const fabric::MulticastTables> Registrations::tables_for(
    const routing::Routes& routes) const {
    return were_made_for(trees_, routes) ? trees_.tables : nullptr;
}

std::vector<Problem> Registrations::problems() const {
    std::vector<Problem> problems = trees_.problems;
    report(problems, {"aliases_refused", "ports do not take their alias GUIDs", Problem::Severity::warning},
           alias_refusers_);
    return problems;
}

}  // namespace weft::sm
