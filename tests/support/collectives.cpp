#include "support/collectives.hpp"

#include <algorithm>
#include <numeric>

namespace weft::test {
namespace {

using fabric::PortIndex;

double bandwidth_of(const fabric::Fabric& fabric, const fabric::ForwardingTables& tables,
                    const std::vector<fabric::Rail>& rails, bool is_ring) {
    const auto rate_of = [&](PortIndex port) {
        return static_cast<double>(fabric[port].rate.data().bits_per_second);
    };
    const auto for_each_hop = [&](const fabric::Rail& rail, const auto& visit) {
        const std::size_t peers = is_ring ? 1 : rail.size() - 1;
        for (std::size_t rank = 0; rank < rail.size(); ++rank) {
            const PortIndex from = fabric.find_end_port(rail[rank]).value();
            for (std::size_t step = 1; step <= peers; ++step) {
                const PortIndex to = fabric.find_end_port(rail[(rank + step) % rail.size()]).value();
                for (PortIndex entry = fabric[from].peer.value();
                     fabric[entry].node != fabric[fabric[to].peer.value()].node;) {
                    const fabric::NodeIndex node = fabric[entry].node;
                    const PortIndex exit =
                        fabric.find_port(node, fabric::exit_for(*tables[node], fabric[to].lid)).value();
                    visit(exit, rate_of(from) / rate_of(exit) / static_cast<double>(peers));
                    entry = fabric[exit].peer.value();
                }
            }
        }
    };
    fabric::PerPort<double> loads(fabric.ports().size());
    for (const fabric::Rail& rail : rails)
        for_each_hop(rail, [&](PortIndex exit, double share) { loads[exit] += share; });
    double sum = 0;
    double ports = 0;
    for (const fabric::Rail& rail : rails) {
        double worst = 1;
        for_each_hop(rail, [&](PortIndex exit, double /*share*/) { worst = std::max(worst, loads[exit]); });
        sum += static_cast<double>(rail.size()) / worst;
        ports += static_cast<double>(rail.size());
    }
    return sum / ports;
}

}  // namespace

BusyCluster::BusyCluster(std::size_t hosts, unsigned seed, unsigned ends) : random_(seed), free_(hosts) {
    std::iota(free_.begin(), free_.end(), 0);
    refill();
    for (unsigned ended = 0; ended < ends; ++ended) end_one_and_refill();
}

std::size_t BusyCluster::end_one_and_refill() {
    const std::size_t place = random_() % jobs_.size();
    const auto ended = jobs_.begin() + static_cast<std::ptrdiff_t>(place);
    std::ranges::inplace_merge(free_, free_.insert(free_.end(), ended->begin(), ended->end()));
    jobs_.erase(ended);
    refill();
    return place;
}

void BusyCluster::refill() {
    constexpr std::size_t most_left_idle = 63;
    do {
        std::vector<std::size_t> sizes{4, 8, 16, 32, 64, 128, 256};
        std::erase_if(sizes, [&](std::size_t size) { return size > free_.size(); });
        if (sizes.empty()) return;
        const auto end = free_.begin() + static_cast<std::ptrdiff_t>(sizes[random_() % sizes.size()]);
        jobs_.emplace_back(free_.begin(), end);
        free_.erase(free_.begin(), end);
    } while (free_.size() > most_left_idle);
}

std::vector<BusyCluster::Hosts> scattered_jobs(std::size_t hosts, std::size_t size, unsigned seed) {
    BusyCluster::Hosts all(hosts);
    std::iota(all.begin(), all.end(), 0);
    std::shuffle(all.begin(), all.end(), std::mt19937{seed});
    std::vector<BusyCluster::Hosts> jobs(hosts / size);
    for (std::size_t place = 0; place < jobs.size() * size; ++place) jobs[place / size].push_back(all[place]);
    return jobs;
}

CollectiveBandwidth collective_bandwidth(const fabric::Fabric& fabric, const fabric::ForwardingTables& tables,
                                         const std::vector<fabric::Rail>& rails) {
    return {bandwidth_of(fabric, tables, rails, true), bandwidth_of(fabric, tables, rails, false)};
}

}  // namespace weft::test
