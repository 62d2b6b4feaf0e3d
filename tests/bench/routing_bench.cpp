// How long a plan takes, its check included, and how well it spreads traffic.
#include <algorithm>
#include <random>

#include <benchmark/benchmark.h>

#include "routing/router.hpp"
#include "support/fabrics.hpp"
#include "support/paths.hpp"

namespace weft::test {
namespace {

// The mean share of a link's speed that a flow gets when each host sends to one other, drawn at random.
double permutation_bandwidth(const routing::Routes& routes) {
    constexpr int rounds = 50;
    const fabric::Fabric& fabric = *routes.fabric;
    std::vector<fabric::PortIndex> hosts = host_ports(fabric);
    std::mt19937 random{1};
    double shares = 0;
    for (int round = 0; round < rounds; ++round) {
        std::shuffle(hosts.begin(), hosts.end(), random);
        std::vector<Path> paths;
        fabric::PerPort<unsigned> flows(fabric.ports().size());
        for (std::size_t from = 0; from < hosts.size(); ++from) {
            paths.push_back(path_between(routes, hosts[from], hosts[(from + 1) % hosts.size()]));
            for (const fabric::PortId port : paths.back()) ++flows[*fabric.find_port(port)];
        }
        for (const Path& path : paths) {
            unsigned most = 1;
            for (const fabric::PortId port : path) most = std::max(most, flows[*fabric.find_port(port)]);
            shares += 1.0 / most;
        }
    }
    return shares / rounds / static_cast<double>(hosts.size());
}

void measure(benchmark::State& state, const Cabling& cabling, const routing::Routes* previous) {
    const auto fabric = cabling.build();
    routing::Routes routes;
    while (state.KeepRunning()) routes = routing::route(fabric, previous);
    if (!routes.problems.empty()) {
        state.SkipWithError(routes.problems.front().message.c_str());
        return;
    }
    state.counters["lids"] = static_cast<double>(fabric->end_ports().size());
    state.counters["bandwidth"] = permutation_bandwidth(routes);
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

void route_dragonfly(benchmark::State& state) {
    measure(state, dragonfly(9, 8), nullptr);
}

void route_torus(benchmark::State& state) {
    measure(state, torus(8, 8, 4), nullptr);
}

BENCHMARK(route_fat_tree)->ArgName("radix")->Arg(20)->Arg(36)->Arg(56)->Unit(benchmark::kMillisecond);
BENCHMARK(route_fat_tree_after_lost_cable)->ArgName("radix")->Arg(20)->Arg(36)->Unit(benchmark::kMillisecond);
BENCHMARK(route_dragonfly)->Unit(benchmark::kMillisecond);
BENCHMARK(route_torus)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace weft::test
