// The history on disk at 11,664 hosts, with noisy traffic on every link. The scratch folder needs 5 GB.
#include <benchmark/benchmark.h>

#include "archive/reader.hpp"
#include "archive/series.hpp"
#include "archive/writer.hpp"
#include "support/busy_images.hpp"
#include "support/fabrics.hpp"
#include "support/scratch.hpp"

namespace weft::archive {
namespace {

constexpr WallTime first_midnight = std::chrono::sys_days{std::chrono::year{2025} / 3 / 1};

test::BusyImages busy_large_fabric(Duration interval, std::uint8_t service_levels = 0) {
    return test::BusyImages{
        test::three_level_fat_tree(36).build(),
        {.interval = interval, .start = first_midnight, .service_levels = service_levels}};
}

// One chain of fine images, each merged from three sweeps, with the topology and all that SQLite adds.
void history_store(benchmark::State& state) {
    test::BusyImages source = busy_large_fabric(10s, static_cast<std::uint8_t>(state.range(0)));
    const test::ScratchFolder folder;
    Writer writer{folder.path(), {.coarse_interval = 1h}};
    std::size_t ports = 0;
    for ([[maybe_unused]] const auto step : state) {
        state.PauseTiming();
        const history::ImagePtr sweep = source.next();
        ports = sweep->readings.size();
        state.ResumeTiming();
        writer.add(sweep);
    }
    const CatalogPtr catalog = writer.catalog();
    state.counters["ports"] = static_cast<double>(ports);
    state.counters["bytes_per_port_and_image"] =
        static_cast<double>(catalog->file_bytes) / static_cast<double>(ports * catalog->entries.size());
}
BENCHMARK(history_store)
    ->ArgName("service_levels")
    ->Arg(0)
    ->Arg(2)
    ->Iterations(60)
    ->Unit(benchmark::kMillisecond);

// An hour whose ends fit no coarse image.
void history_range_of_an_hour(benchmark::State& state) {
    test::BusyImages source = busy_large_fabric(30s);
    const test::ScratchFolder folder;
    Writer writer{folder.path(), {}};
    for (int image = 0; image < 136; ++image) writer.add(source.next());
    const Plan plan =
        Timeline{writer.catalog(), {}}.cover({first_midnight + 450s, first_midnight + 450s + 1h}).value();
    for ([[maybe_unused]] const auto step : state) benchmark::DoNotOptimize(read_image(plan).value());
    state.counters["images"] = static_cast<double>(plan.entries.size());
}
BENCHMARK(history_range_of_an_hour)->Iterations(2)->Unit(benchmark::kMillisecond);

// The file has its full size, but is cheap to make: one chain is encoded, and stored over and over under new
// headers.
void history_series_of_a_day(benchmark::State& state) {
    constexpr std::size_t images = 2880;
    constexpr std::size_t chain_length = 20;
    test::BusyImages source = busy_large_fabric(30s);
    std::vector<EncodedImage> chain;
    history::ImagePtr last;
    while (chain.size() < chain_length) {
        const history::ImagePtr previous = std::exchange(last, source.next());
        chain.push_back(encode_image(*last, previous.get()));
    }

    const test::ScratchFolder folder;
    const std::filesystem::path path = folder.path() / "history.db";
    HistoryFile file = HistoryFile::open_to_write(path).value();
    history::Image dated = *last;
    std::optional<std::int64_t> chain_row;
    for (std::size_t number = 0; number < images; ++number) {
        dated.start = first_midnight + 30s * number;
        dated.end = dated.start + 30s;
        dated.id = history::next_id(history::ImageId{}, dated.end);
        EncodedImage& image = chain[number % chain_length];
        image.header = encode_header(dated);
        chain_row =
            file.add(Tier::fine, image, number % chain_length == 0 ? std::nullopt : chain_row).value().chain;
    }

    const CatalogPtr catalog = read_catalog(path).value();
    std::vector<history::Counter> counters;
    std::ranges::transform(history::all_counters, std::back_inserter(counters),
                           &history::CounterInfo::counter);
    for ([[maybe_unused]] const auto step : state) {
        const Plan plan = Timeline{catalog, {}}.cover({first_midnight, dated.end}, Tier::sweep).value();
        state.counters["points"] =
            static_cast<double>(read_series(plan, "host5000", counters).value().points.size());
    }
}
BENCHMARK(history_series_of_a_day)->Iterations(3)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace weft::archive
