// The active end of a probe: it connects, verifies writes and reads, and then times them.
#pragma once

#include <optional>
#include <vector>

#include "base/secret_key.hpp"
#include "base/units.hpp"
#include "probe/findings.hpp"
#include "probe/latency.hpp"
#include "probe/local_end.hpp"
#include "probe/tcp.hpp"
#include "probe/workload.hpp"

namespace weft::probe {

struct ProbeSettings {
    TcpAddress listener;
    LocalEndFilter local_end;
    std::optional<PKey> partition;  // otherwise that of the port's first key
    rdma::ServiceLevel service_level;
    rdma::Interface interface = rdma::Interface::extended;
    Workload workload;
};

struct Performance {
    Latency latency;
    BitRate bandwidth;
};

// Whatever the probe did not come to is empty.
struct Report {
    LocalEnd local_end;
    PKey partition;
    std::optional<PKey> own_key;
    std::optional<rdma::Interface> interface;
    std::optional<rdma::Endpoint> peer;
    std::uint64_t verified_requests = 0;  // half of them writes, and half reads
    std::optional<Performance> write;
    std::optional<Performance> read;
    std::vector<Finding> findings;
    std::uint64_t flushed_requests = 0;

    bool passed() const { return findings.empty(); }
};

// An error means that nothing was learnt about the fabric. That the two cannot talk is a report.
Result<Report> run_probe(const ProbeSettings& settings, const SecretKey& token);

}  // namespace weft::probe
