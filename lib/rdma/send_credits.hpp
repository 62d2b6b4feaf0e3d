// The credits of one send queue. Requests complete in order, so a completion returns the credit of all the
// unsignalled ones before it too.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "rdma/work.hpp"

namespace weft::rdma {

using RequestNumber = Id<struct RequestNumberTag, std::uint64_t>;  // counted from 0

struct Capacity {
    unsigned requests = 1;  // at once
    unsigned segments = 1;  // in each
    std::size_t buffer_bytes = 0;
};

class SendCredits {
public:
    explicit SendCredits(Capacity capacity) : capacity_(capacity), operations_(capacity.requests) {}

    unsigned outstanding() const { return static_cast<unsigned>(posted_ - retired_); }
    unsigned credit() const { return capacity_.requests - outstanding(); }
    RequestNumber next_number() const { return RequestNumber{posted_}; }

    // Whether the whole batch may be posted now.
    Result<> admit(std::span<const WorkRequest> batch) const;
    void note_posted(std::span<const WorkRequest> batch);
    // It fails for a request that is not outstanding.
    Result<> note_completion(RequestNumber number, Status status, std::uint32_t vendor_syndrome);

    std::uint64_t succeeded() const { return succeeded_; }
    const std::vector<Completion>& failures() const { return failures_; }
    std::uint64_t flushed() const { return flushed_; }  // after a failure, and not among the failures

private:
    Capacity capacity_;
    std::vector<Operation> operations_;  // a ring, because a failed completion does not name its operation
    std::uint64_t posted_ = 0;
    std::uint64_t retired_ = 0;
    std::uint64_t succeeded_ = 0;
    std::uint64_t flushed_ = 0;
    std::vector<Completion> failures_;
};

}  // namespace weft::rdma
