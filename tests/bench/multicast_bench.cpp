// How long multicast trees take on a fat tree, with one broadcast group and 1,023 small ones.
#include <benchmark/benchmark.h>

#include "multicast/planner.hpp"
#include "routing/router.hpp"
#include "support/fabrics.hpp"
#include "support/groups.hpp"
#include "support/paths.hpp"

namespace weft::test {
namespace {

constexpr std::size_t mlid_count = 1024;

std::shared_ptr<const multicast::UplinkGraph> graph_of(const routing::Routes& routes) {
    return std::make_shared<const multicast::UplinkGraph>(
        routes.fabric, *routes.ranks,
        fabric::PerNode<std::uint16_t>(routes.fabric->nodes().size(), mlid_count));
}

// Every host is in the first group and in one other, as under IPv6.
struct JoinedFabric {
    explicit JoinedFabric(const benchmark::State& state)
        : cabling(three_level_fat_tree(static_cast<unsigned>(state.range()))) {
        for (const fabric::PortIndex port : host_ports(*routes.fabric)) {
            last_host = (*routes.fabric)[port].guid;
            groups.join(0, last_host);
            groups.join(1 + (hosts++ % (mlid_count - 1)), last_host);
        }
    }

    multicast::Trees plan() const {
        return multicast::adopt_trees(graph_of(routes), groups.demand(),
                                      fabric::MulticastTables(routes.fabric->nodes().size()));
    }

    Cabling cabling;
    routing::Routes routes = routing::route(cabling.build(), nullptr);
    Groups groups;
    std::size_t hosts = 0;
    Guid last_host;
};

void trees_from_nothing(benchmark::State& state) {
    const JoinedFabric joined{state};
    while (state.KeepRunning()) benchmark::DoNotOptimize(joined.plan());
    state.counters["hosts"] = static_cast<double>(joined.hosts);
}

void trees_after_a_join(benchmark::State& state) {
    JoinedFabric joined{state};
    const auto with_all = joined.groups.demand();
    joined.groups.leave(0, joined.last_host);
    const multicast::Trees before = joined.plan();
    while (state.KeepRunning())
        benchmark::DoNotOptimize(multicast::plan_trees(before.graph, with_all, before));
}

void trees_after_a_lost_cable(benchmark::State& state) {
    JoinedFabric joined{state};
    const multicast::Trees before = joined.plan();
    joined.cabling.unplug("Leaf1.1", "Spine1.1");
    const routing::Routes routes = routing::route(joined.cabling.build(), &joined.routes);
    while (state.KeepRunning())
        benchmark::DoNotOptimize(multicast::plan_trees(graph_of(routes), before.demand, before));
}

BENCHMARK(trees_from_nothing)->ArgName("radix")->Arg(26)->Unit(benchmark::kMillisecond);
BENCHMARK(trees_after_a_join)->ArgName("radix")->Arg(26)->Unit(benchmark::kMillisecond);
BENCHMARK(trees_after_a_lost_cable)->ArgName("radix")->Arg(26)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace weft::test
