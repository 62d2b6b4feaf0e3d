// How long it takes to turn a policy into every port's table.
#include <benchmark/benchmark.h>

#include "partition/key_plan.hpp"
#include "support/fabrics.hpp"
#include "support/paths.hpp"

namespace weft::test {
namespace {

// Every host is a full member of one tenant, by name, and a limited member of `shared` further ones, by GUID.
void plan_a_thousand_partitions(benchmark::State& state) {
    constexpr std::size_t partition_count = 1000;
    const auto shared = static_cast<std::size_t>(state.range(0));
    fabric::FabricBuilder builder = three_level_fat_tree(36).builder();
    const fabric::Fabric bare = builder.build();
    for (const fabric::PortIndex port : bare.ports().indices())
        builder.port(bare.id_of(port)).pkey_capacity = 32;
    const fabric::Fabric fabric = builder.build();

    partition::Intent intent;
    std::vector<config::Partition> partitions;
    for (std::size_t key = 1; key <= partition_count; ++key) {
        partitions.push_back({.name = fmt::format("tenant{}", key), .pkey = PKey{key}});
    }
    const std::vector<fabric::PortIndex> hosts = host_ports(fabric);
    for (std::size_t host = 0; host < hosts.size(); ++host) {
        const config::HostName name{fmt::format("gpu{}", host)};
        intent.hosts[name.text] = {fabric[hosts[host]].guid};
        partitions[host % partition_count].members.push_back({name, config::Membership::full});
        for (std::size_t step = 1; step <= shared; ++step) {
            partitions[(host + 31 * step) % partition_count].members.emplace_back().ports =
                fabric[hosts[host]].guid;
        }
    }
    for (config::Partition& partition : partitions) intent.policy.partitions.push_back(std::move(partition));
    const fabric::PKeyTables held(fabric.ports().size(), fabric::PKeyTable::default_only());

    for ([[maybe_unused]] const auto turn : state) {
        const partition::Grants grants = resolve(intent, fabric);
        if (!check_fit(fabric, grants, nullptr)) state.SkipWithError("the policy does not fit");
        benchmark::DoNotOptimize(plan_keys(fabric, grants, held, {}));
    }
    state.counters["hosts"] = static_cast<double>(hosts.size());
}
BENCHMARK(plan_a_thousand_partitions)->ArgName("shared")->Arg(0)->Arg(30)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace weft::test
