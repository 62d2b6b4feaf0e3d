// How long a plan takes, its check included, and how well it spreads traffic.
#include <benchmark/benchmark.h>

#include "routing/bandwidth.hpp"
#include "routing/router.hpp"
#include "support/fabrics.hpp"
#include "support/paths.hpp"

namespace weft::test {
namespace {

void measure(benchmark::State& state, const Cabling& cabling, const routing::Routes* previous) {
    const auto fabric = cabling.build();
    routing::Routes routes;
    while (state.KeepRunning()) routes = routing::route(fabric, previous);
    if (!routes.problems.empty()) {
        state.SkipWithError(routes.problems.front().message.c_str());
        return;
    }
    state.counters["lids"] = static_cast<double>(fabric->end_ports().size());
    state.counters["bandwidth"] = routing::permutation_bandwidth(*fabric, *routes.tables);
}

void route_fat_tree(benchmark::State& state) {
    measure(state, three_level_fat_tree(static_cast<unsigned>(state.range())), nullptr);
}

void route_fat_tree_after_lost_cable(benchmark::State& state) {
    Cabling cabling = three_level_fat_tree(static_cast<unsigned>(state.range()));
    const routing::Routes before = routing::route(cabling.build(), nullptr);
    cabling.unplug("Leaf1.1", "Spine1.1");
    measure(state, cabling, &before);
}

// As the manager shows a host that has left.
std::shared_ptr<const fabric::Fabric> with_a_vacant_slot(const fabric::Fabric& fabric) {
    const fabric::PortIndex host = fabric[node_named(fabric, "host1")].first_port;
    fabric::Nodes nodes = fabric.nodes();
    fabric::Ports ports = fabric.ports();
    nodes.edit(fabric[host].node).is_present = false;
    for (const fabric::PortIndex end : {host, *fabric[host].peer})
        ports.set(end, {.number = fabric[end].number, .node = fabric[end].node});
    return std::make_shared<const fabric::Fabric>(fabric.with(std::move(nodes), std::move(ports)));
}

void route_fat_tree_after_host_returns(benchmark::State& state) {
    const Cabling whole = three_level_fat_tree(static_cast<unsigned>(state.range()));
    const routing::Routes before = routing::route(whole.build(), nullptr);
    const routing::Routes during = routing::route(with_a_vacant_slot(*before.fabric), &before);
    measure(state, whole, &during);
}

void route_fat_tree_from_found_tables(benchmark::State& state) {
    const routing::Routes found =
        routing::route(three_level_fat_tree(static_cast<unsigned>(state.range())).build(), nullptr);
    while (state.KeepRunning()) {
        if (*routing::adopt_routes(found.fabric, *found.tables).tables != *found.tables)
            state.SkipWithError("a table changed");
    }
}

void route_dragonfly(benchmark::State& state) {
    measure(state, dragonfly(9, 8), nullptr);
}

void route_torus(benchmark::State& state) {
    measure(state, torus(8, 8, 4), nullptr);
}

BENCHMARK(route_fat_tree)->ArgName("radix")->Arg(20)->Arg(36)->Arg(56)->Unit(benchmark::kMillisecond);
BENCHMARK(route_fat_tree_after_lost_cable)->ArgName("radix")->Arg(20)->Arg(36)->Unit(benchmark::kMillisecond);
BENCHMARK(route_fat_tree_after_host_returns)
    ->ArgName("radix")
    ->Arg(20)
    ->Arg(36)
    ->Unit(benchmark::kMillisecond);
BENCHMARK(route_fat_tree_from_found_tables)
    ->ArgName("radix")
    ->Arg(20)
    ->Arg(36)
    ->Unit(benchmark::kMillisecond);
BENCHMARK(route_dragonfly)->Unit(benchmark::kMillisecond);
BENCHMARK(route_torus)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace weft::test
