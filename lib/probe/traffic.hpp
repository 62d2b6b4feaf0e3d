// The prober's writes and reads. Each call returns with nothing outstanding. If one fails, the send credits
// have the completions that failed, if any did.
#pragma once

#include <vector>

#include "base/units.hpp"
#include "probe/latency.hpp"
#include "probe/workload.hpp"
#include "rdma/send_queue.hpp"

namespace weft::probe {

class Traffic {
public:
    Traffic(rdma::Connection& connection, const Workload& workload, rdma::RemoteMemory remote);

    // One batch that any path carries, whatever its MTU.
    Result<> write_small_packets();
    Result<> transfer_every_slot(rdma::Operation operation);
    // From posting one small request to its completion, which is a round trip.
    Result<Latency> measure_latency(rdma::Operation operation);
    // Of the payload, with the queue kept full.
    Result<BitRate> measure_bandwidth(rdma::Operation operation);

    const rdma::SendCredits& credits() const { return queue_.credits(); }

private:
    rdma::WorkRequest request_for(rdma::Operation operation, std::size_t slot) const;
    rdma::Segment small_segment() const;
    Result<> post_when_there_is_room(std::span<const rdma::WorkRequest> batch);
    Result<> await_credit(std::size_t credit);
    Result<> drain() { return await_credit(workload_.queue_depth); }

    Workload workload_;
    rdma::RemoteMemory remote_;
    rdma::SendQueue queue_;
    std::vector<std::vector<rdma::Segment>> segments_;  // by slot
};

}  // namespace weft::probe
