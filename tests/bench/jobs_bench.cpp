// What jobs cost the router, its check included, beside the repair of a lost cable with no jobs.
#include <chrono>

#include <benchmark/benchmark.h>

#include "support/announced_jobs.hpp"
#include "support/fabrics.hpp"

namespace weft::test {
namespace {

double seconds_for(const auto& step) {
    const auto began = std::chrono::steady_clock::now();
    step();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
}

// The last of these jobs is the one that starts.
void measure_job_start(benchmark::State& state, std::vector<BusyCluster::Hosts> jobs) {
    Cabling cabling = three_level_fat_tree(36);
    AnnouncedJobs cluster{cabling.build()};
    const BusyCluster::Hosts last = jobs.back();
    jobs.pop_back();
    cluster.start_all(jobs);
    cabling.unplug("Leaf1.1", "Spine1.1");
    const auto cut = cabling.build();

    double repair = 0;
    double repair_with_jobs = 0;
    double start = 0;
    while (state.KeepRunning()) {
        AnnouncedJobs copy = cluster;
        repair += seconds_for([&] { routing::route(cut, &routing::plain_routes_of(cluster.routes)); });
        repair_with_jobs +=
            seconds_for([&] { routing::route_with_jobs(cut, cluster.jobs, &cluster.routes); });
        const double took = seconds_for([&] { copy.start(last); });
        state.SetIterationTime(took);
        start += took;
    }
    state.counters["start_to_repair"] = start / repair;
    state.counters["repair_with_jobs_to_repair"] = repair_with_jobs / repair;
}

constexpr std::size_t hosts_at_radix_36 = 11'664;

void start_job_on_busy_cluster(benchmark::State& state) {
    std::vector<BusyCluster::Hosts> jobs = BusyCluster{hosts_at_radix_36, 1}.jobs();
    std::swap(*std::ranges::find(jobs.rbegin(), jobs.rend(), 64, &BusyCluster::Hosts::size), jobs.back());
    measure_job_start(state, jobs);
}

void start_job_among_scattered_jobs(benchmark::State& state) {
    std::vector<BusyCluster::Hosts> jobs = scattered_jobs(hosts_at_radix_36, 64, 1);
    jobs.resize(std::max<std::size_t>(jobs.size() * state.range() / 100, 1));
    measure_job_start(state, jobs);
}

BENCHMARK(start_job_on_busy_cluster)->UseManualTime()->Iterations(10)->Unit(benchmark::kMillisecond);
BENCHMARK(start_job_among_scattered_jobs)
    ->ArgName("percent_full")
    ->Arg(0)
    ->Arg(50)
    ->Arg(100)
    ->UseManualTime()
    ->Iterations(10)
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace weft::test
