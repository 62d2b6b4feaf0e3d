// Jobs that start and end one at a time, on routes alone.
#pragma once

#include "routing/job_layout.hpp"
#include "support/collectives.hpp"
#include "support/paths.hpp"

namespace weft::test {

// Hosts are numbered in the order of their GUIDs in the first fabric.
class AnnouncedJobs {
public:
    explicit AnnouncedJobs(std::shared_ptr<const fabric::Fabric> first)
        : routes(routing::route(std::move(first), nullptr)) {
        for (const fabric::PortIndex port : host_ports(*routes.fabric))
            hosts.push_back((*routes.fabric)[port].guid);
    }

    void start(const BusyCluster::Hosts& ranks) {
        fabric::Job job{
            .id = std::to_string(++starts_), .rails = {{}}, .logged_at = {.index = wire::LogIndex{starts_}}};
        for (const std::size_t host : ranks) job.rails[0].push_back(hosts.at(host));
        for (const fabric::JobPtr& replaced : jobs_replaced_by(job, jobs)) std::erase(jobs, replaced);
        jobs.push_back(std::make_shared<const fabric::Job>(std::move(job)));
        recable(routes.fabric);
    }
    void start_all(const std::vector<BusyCluster::Hosts>& all) {
        for (const BusyCluster::Hosts& ranks : all) start(ranks);
    }
    void end(std::size_t place) {
        jobs.erase(jobs.begin() + static_cast<std::ptrdiff_t>(place));
        recable(routes.fabric);
    }
    void recable(std::shared_ptr<const fabric::Fabric> fabric) {
        routes = routing::route_with_jobs(std::move(fabric), jobs, &routes);
    }

    CollectiveBandwidth bandwidth() const {
        std::vector<fabric::Rail> rails(jobs.size());
        std::ranges::transform(jobs, rails.begin(), [](const fabric::JobPtr& job) { return job->rails[0]; });
        return collective_bandwidth(*routes.fabric, *routes.tables, rails);
    }

    routing::Routes routes;
    std::vector<Guid> hosts;
    fabric::Jobs jobs;

private:
    std::uint64_t starts_ = 0;
};

}  // namespace weft::test
