// What monitoring costs for each image, on a fat tree of 11,664 hosts with traffic on every link.
#include <benchmark/benchmark.h>

#include "admin/metrics/image_metrics.hpp"
#include "pm/threshold_watch.hpp"
#include "support/busy_images.hpp"
#include "support/fabrics.hpp"

namespace weft::test {
namespace {

history::ImagePtr monitored_image() {
    return BusyImages{three_level_fat_tree(36).build()}.next();
}

void metrics_text(benchmark::State& state, admin::MetricDetail detail) {
    const history::ImagePtr image = monitored_image();
    api::SharedText text;
    for ([[maybe_unused]] const auto step : state) text = admin::ImageMetrics{}.of(image, detail);
    for (const auto& piece : text) {
        state.counters["bytes"] += static_cast<double>(piece->size());
        state.counters["lines"] += static_cast<double>(std::ranges::count(*piece, '\n'));
    }
}
BENCHMARK_CAPTURE(metrics_text, brief, admin::MetricDetail::brief)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(metrics_text, full, admin::MetricDetail::full)->Unit(benchmark::kMillisecond);

void threshold_review(benchmark::State& state) {
    const history::ImagePtr image = monitored_image();
    pm::ThresholdChecker scorer;
    for ([[maybe_unused]] const auto step : state) benchmark::DoNotOptimize(scorer.review(*image, {}));
}
BENCHMARK(threshold_review)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace weft::test
