#include <stdexcept>

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "compare/comparisons.hpp"
#include "compare/route_quality.hpp"
#include "compare/shapes.hpp"

namespace weft::compare {
namespace {

using Schedule = std::vector<test::BusyCluster::Hosts>;

// Machine n has the cards from n * rails on.
struct Cluster {
    std::string name;
    sim::Topology topology;
    Schedule jobs;
    std::size_t rails = 1;

    std::vector<fabric::Rail> all_rails() const {
        std::vector<fabric::Rail> all(jobs.size() * rails);
        for (std::size_t place = 0; place < all.size(); ++place) {
            for (const std::size_t machine : jobs[place / rails])
                all[place].push_back(host_at(topology, (machine * rails) + (place % rails)).ports[1].guid);
        }
        return all;
    }
};

Schedule scattered(std::size_t machines, std::size_t size, std::size_t percent_full) {
    Schedule jobs = test::scattered_jobs(machines, size, 1);
    jobs.resize(jobs.size() * percent_full / 100);
    return jobs;
}

std::vector<Cluster> usual_clusters() {
    const sim::Topology two_levels = sim::fat_tree({.leaves = 36, .spines = 18, .hosts_per_leaf = 18});
    const sim::Topology three_levels = sim::three_level_fat_tree(20);
    const auto busy = [](std::size_t machines) { return test::BusyCluster{machines, 1}.jobs(); };
    return {{"Two levels, 648 hosts", two_levels, busy(648)},
            {"Three levels, 2,000 hosts", three_levels, busy(2000)},
            {"The same, 2% cut", with_cables_cut(three_levels, 2), busy(2000)},
            {"Two levels, half full of scattered jobs", two_levels, scattered(648, 64, 50)},
            {"The same, full", two_levels, scattered(648, 64, 100)},
            {"Three levels, half full of scattered jobs", three_levels, scattered(2000, 64, 50)},
            {"8 rails, 128 machines", rail_optimised(8, 16, 8), busy(128), 8},
            {"The same, full of scattered jobs of 16", rail_optimised(8, 16, 8), scattered(128, 16, 100), 8}};
}

// The best of its engines for each figure, among those whose routes are sound.
test::CollectiveBandwidth best_of_opensm(const Cluster& cluster) {
    test::CollectiveBandwidth best;
    for (const char* engine : opensm_engines) {
        test::Ibsim fabric{text_of(cluster.topology)};
        Contender opensm{fabric, engine};
        opensm.start();
        if (!opensm.settle(longest_routing)) continue;
        if (const Quality quality = quality_of_routes(fabric, cluster.all_rails()); quality.flaw.empty())
            best = {std::max(best.ring, quality.of_jobs.ring),
                    std::max(best.all_to_all, quality.of_jobs.all_to_all)};
    }
    return best;
}

void announce(const Cluster& cluster, const Contender& weft) {
    for (std::size_t id = 0; id < cluster.jobs.size(); ++id) {
        std::vector<std::string_view> names(cluster.jobs[id].size());
        std::ranges::transform(cluster.jobs[id], names.begin(), [&](std::size_t machine) {
            return host_at(cluster.topology, machine * cluster.rails).host_name();
        });
        const std::string reply = weft.weftctl({"job", "start", std::to_string(id), "--hosts",
                                                fmt::format("{}", fmt::join(names, ",")), "--json"});
        if (nlohmann::json::parse(reply).value("ports", 0U) != names.size() * cluster.rails)
            throw std::runtime_error{reply};
    }
}

void compare_on(const Cluster& cluster) {
    const test::CollectiveBandwidth theirs = best_of_opensm(cluster);
    test::Ibsim fabric{text_of(cluster.topology)};
    Contender weft{fabric, std::nullopt};
    weft.start();
    if (!weft.settle(longest_routing)) throw std::runtime_error{"Weft did not finish"};
    const auto judge = [&] {
        const Quality quality = quality_of_routes(fabric, cluster.all_rails());
        if (!quality.flaw.empty()) throw std::runtime_error{"Weft's routes have a flaw: " + quality.flaw};
        return quality;
    };
    const Quality plain = judge();
    announce(cluster, weft);
    const Quality announced = judge();
    weft.weftctl({"route", "rebalance"});
    const Quality together = judge();
    const auto figures = [&](double test::CollectiveBandwidth::* kind) {
        return fmt::format("{:.2f}; {:.2f}; **{:.2f}**; {:.2f}", theirs.*kind, plain.of_jobs.*kind,
                           announced.of_jobs.*kind, together.of_jobs.*kind);
    };
    fmt::print("| {} | {} | {} | {:.2f} |\n", cluster.name, figures(&test::CollectiveBandwidth::ring),
               figures(&test::CollectiveBandwidth::all_to_all), announced.if_sound() / plain.if_sound());
}

}  // namespace

void compare_jobs() {
    fmt::print(
        "\n| Cluster | Ring: OpenSM's best; Weft untold; **told**; rebalanced | All-to-all: the same | "
        "Permutations, to those with no jobs |\n|---|---|---|---|\n");
    for (const Cluster& cluster : usual_clusters()) compare_on(cluster);
}

}  // namespace weft::compare
