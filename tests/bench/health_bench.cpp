// What link health and stored routes add at 11,664 hosts. Both are ratios within one run of a whole manager
// on the simulated fabric, in virtual time and on default settings.
#include <algorithm>
#include <filesystem>

#include <benchmark/benchmark.h>

#include "base/virtual_loop.hpp"
#include "config/settings_file.hpp"
#include "manager/manager.hpp"
#include "sim/network.hpp"
#include "store/database.hpp"
#include "support/scratch.hpp"

namespace weft {
namespace {

struct Share {
    double added = 0;
    double rest = 0;
    double ratio() const { return added / rest; }
};

// The rest is counted without the first requests for optional counters, which would flatter the ratio.
Share mads_of(const sim::Network& network) {
    const auto count = [&](sim::MadFilter filter) { return static_cast<double>(network.mads_sent(filter)); };
    return {count({wire::MadClass::nvidia}) + count({wire::MadClass::performance, {}, wire::FecCounters::id}),
            count({wire::MadClass::performance, {}, wire::PortCountersExtended::id})};
}

Share bytes_of(const std::filesystem::path& file) {
    store::Database history = store::Database::open(file).value();
    const auto routes = static_cast<double>(history
                                                .query_integer(R"(
        SELECT sum(length(data)) FROM layouts WHERE checksum IN (SELECT checksum FROM layouts WHERE id IN (
            SELECT route_base FROM images UNION SELECT route_changes FROM images)))")
                                                .value());
    return {routes, static_cast<double>(file_size(file)) - routes};
}

// Half an hour, in which a host reboots every minute, a trunk goes or returns every five, and a spine once.
void health_costs(benchmark::State& state) {
    const test::ScratchFolder files;
    VirtualLoop loop;
    sim::Network network{loop, sim::three_level_fat_tree(36)};
    network.traffic().set_background(static_cast<double>(state.range(0)) / 100);
    const std::unique_ptr<mad::Transport> transport = network.attach();
    const config::Sources sources{.default_folder = files.path()};
    auto manager =
        manager::Manager::start(loop, *transport, Log{},
                                {sources, config::load_settings(sources).value(), files.path() / "state"})
            .value();

    double highest = 0;
    for (unsigned minute = 0; [[maybe_unused]] const auto step : state) {
        const sim::PortName host{fmt::format("gpu{}", 1000 + (300 * minute))};
        const sim::PortName trunk{"leaf100", 19 + (minute / 10)};
        network.reset_mad_counts();
        network.unplug(host);
        if (minute % 5 == 2) minute % 10 == 2 ? network.unplug(trunk) : network.plug(trunk);
        if (minute == 15) network.reboot("spine200");
        loop.run_for(30s);
        network.plug(host);
        loop.run_for(30s);
        highest = std::max(highest, mads_of(network).ratio());
        ++minute;
    }
    manager.reset();
    const Share bytes = bytes_of(files.path() / "state/history/history.db");
    state.counters["added_mads_in_the_worst_minute"] = highest;
    state.counters["route_bytes"] = bytes.added;
    state.counters["routes_to_the_rest"] = bytes.ratio();
}
BENCHMARK(health_costs)->ArgName("load")->Arg(30)->Iterations(30)->Unit(benchmark::kSecond);

}  // namespace
}  // namespace weft
