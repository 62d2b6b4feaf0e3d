// From the hosts of a job, or the members of a tenant, to rails of ports. Pure, so for any thread.
#pragma once

#include "fabric/job.hpp"
#include "policy/hosts.hpp"
#include "policy/revision.hpp"

namespace weft::policy {

struct JobHosts {
    std::vector<fabric::Rail> rails;
    std::vector<std::string> unknown;
    std::vector<std::string> absent;  // they are in the rails, and get their routes when they return
};

// A name is a host's, or a port's GUID. One that is repeated counts at its first place.
JobHosts find_job_hosts(std::span<const std::string> names, const Hosts& hosts, const fabric::Fabric& fabric);

// One for each exclusive partition with several hosts, in the order of their names.
std::vector<fabric::Job> standing_jobs(const PolicyInForce& policy, const fabric::Fabric& fabric);

}  // namespace weft::policy
