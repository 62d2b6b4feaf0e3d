#include "rdma/send_credits.hpp"

#include "base/text.hpp"

namespace weft::rdma {

Result<> SendCredits::admit(std::span<const WorkRequest> batch) const {
    if (batch.size() > credit()) {
        return fail(ErrorCode::limit_exceeded, "the send queue is full: it has room for {}, not for {}",
                    counted(credit(), "request"), batch.size());
    }
    for (const WorkRequest& request : batch) {
        if (request.segments.size() > capacity_.segments) {
            return fail(ErrorCode::invalid_argument, "too many segments: a request may have {}, not {}",
                        capacity_.segments, request.segments.size());
        }
        for (const auto [offset, length] : request.segments) {
            // Some adapters take a length of zero for 2 GiB.
            if (length == 0 || offset > capacity_.buffer_bytes || length > capacity_.buffer_bytes - offset)
                return fail(ErrorCode::invalid_argument, "a segment is empty, or lies outside the buffer");
        }
    }
    return {};
}

void SendCredits::note_posted(std::span<const WorkRequest> batch) {
    for (const WorkRequest& request : batch) operations_[posted_++ % operations_.size()] = request.operation;
}

Result<> SendCredits::note_completion(RequestNumber number, Status status, std::uint32_t vendor_syndrome) {
    if (number.value() < retired_ || number.value() >= posted_)
        return fail(ErrorCode::io_error, "the adapter completed request {}, which is not outstanding",
                    number);
    const std::uint64_t silent = number.value() - retired_;
    retired_ = number.value() + 1;
    if (status == Status::flushed && !failures_.empty()) {
        flushed_ += silent + 1;
    } else if (status == Status::success) {
        succeeded_ += silent + 1;
    } else {
        succeeded_ += silent;
        failures_.push_back({operations_[number.value() % operations_.size()], status, vendor_syndrome});
    }
    return {};
}

}  // namespace weft::rdma
