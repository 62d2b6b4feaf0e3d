// What a query costs at 11,664 hosts with traffic on every link, from choosing its ports to its result.
#include <benchmark/benchmark.h>

#include "history/focus.hpp"
#include "history/statistics.hpp"
#include "support/busy_images.hpp"
#include "support/fabrics.hpp"

namespace weft::test {
namespace {

history::ImagePtr image_to_query() {
    return BusyImages{three_level_fat_tree(36).build(), {.service_levels = 4}}.next();
}

void group_info(benchmark::State& state, std::string_view list) {
    const history::ImagePtr image = image_to_query();
    const config::PortSelection selection = config::parse_port_selection(list).value();
    while (state.KeepRunning()) {
        benchmark::DoNotOptimize(
            summarise(*image, history::PortFinder{*image->fabric, {}}.find(selection), {}));
    }
}
BENCHMARK_CAPTURE(group_info, all, "all")->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(group_info, host_list, "host[0-4095]")->Unit(benchmark::kMillisecond);

void virtual_fabric_info(benchmark::State& state) {
    const history::ImagePtr image = image_to_query();
    while (state.KeepRunning()) {
        benchmark::DoNotOptimize(summarise(*image, ports_of(*image, image->virtual_fabrics->front()), {}));
    }
}
BENCHMARK(virtual_fabric_info)->Unit(benchmark::kMillisecond);

void top_ten(benchmark::State& state, history::Measure by) {
    const history::ImagePtr image = image_to_query();
    while (state.KeepRunning()) {
        benchmark::DoNotOptimize(focus(*image, history::all_ports(*image->fabric), {.by = by}));
    }
}
BENCHMARK_CAPTURE(top_ten, utilization, history::Measure::utilization)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(top_ten, integrity, history::Measure::integrity)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(top_ten, congestion, history::Measure::congestion)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace weft::test
