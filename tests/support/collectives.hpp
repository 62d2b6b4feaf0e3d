// Jobs on a cluster, and what their collectives get from a set of tables. It shares no code with the router.
#pragma once

#include <random>
#include <vector>

#include "fabric/forwarding.hpp"
#include "fabric/job.hpp"

namespace weft::test {

// A full cluster on which jobs end at random. Each new one, of 4 to 256 hosts, takes the first free ones.
class BusyCluster {
public:
    using Hosts = std::vector<std::size_t>;

    BusyCluster(std::size_t hosts, unsigned seed, unsigned ends = 300);

    std::size_t end_one_and_refill();                         // returns the place that it had
    const std::vector<Hosts>& jobs() const { return jobs_; }  // oldest first

private:
    void refill();

    std::mt19937 random_;
    Hosts free_;  // in order
    std::vector<Hosts> jobs_;
};

// Jobs of this size, on hosts drawn at random and in that order, until the cluster is full.
std::vector<BusyCluster::Hosts> scattered_jobs(std::size_t hosts, std::size_t size, unsigned seed);

// The share of a host's link speed that its job gets, as a mean over the ports, with all jobs running at
// once. A collective is as slow as its slowest flow.
struct CollectiveBandwidth {
    double ring = 0;
    double all_to_all = 0;
};

CollectiveBandwidth collective_bandwidth(const fabric::Fabric& fabric, const fabric::ForwardingTables& tables,
                                         const std::vector<fabric::Rail>& rails);

}  // namespace weft::test
