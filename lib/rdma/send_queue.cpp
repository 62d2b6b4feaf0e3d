#include "rdma/send_queue.hpp"

#include <array>

#include <infiniband/verbs.h>

#include "base/file.hpp"

namespace weft::rdma {
namespace {

constexpr int completions_per_poll = 16;

unsigned send_flags_at(std::size_t place, std::span<const WorkRequest> batch) {
    return place + 1 == batch.size() ? IBV_SEND_SIGNALED : 0;
}

}  // namespace

SendQueue::SendQueue(Connection& connection)
    : connection_(connection),
      credits_(connection.settings_.capacity),
      segments_(std::size_t{connection.settings_.capacity.requests} * connection.settings_.capacity.segments),
      chain_(connection.settings_.capacity.requests) {}

SendQueue::~SendQueue() = default;

Result<> SendQueue::post(std::span<const WorkRequest> batch) {
    WEFT_TRY(credits_.admit(batch));
    if (batch.empty()) return {};
    const auto [accepted, error_number] =
        connection_.interface() == Interface::extended ? post_extended(batch) : post_chain(batch);
    credits_.note_posted(batch.first(accepted));
    if (error_number != 0) return fail_with_errno(error_number, "the adapter takes no more requests");
    return {};
}

std::span<ibv_sge> SendQueue::translate(const WorkRequest& request, std::size_t place) {
    const auto list = std::span{segments_}.subspan(place * connection_.settings_.capacity.segments,
                                                   request.segments.size());
    const auto start = reinterpret_cast<std::uintptr_t>(connection_.buffer().data());
    for (std::size_t at = 0; at < list.size(); ++at) {
        list[at] = {.addr = start + request.segments[at].offset,
                    .length = request.segments[at].length,
                    .lkey = connection_.region_->lkey};
    }
    return list;
}

SendQueue::Posting SendQueue::post_extended(std::span<const WorkRequest> batch) {
    ibv_qp_ex* queue = ibv_qp_to_qp_ex(connection_.queue_pair_.get());
    ibv_wr_start(queue);
    for (std::size_t place = 0; place < batch.size(); ++place) {
        const WorkRequest& request = batch[place];
        queue->wr_id = credits_.next_number().value() + place;
        queue->wr_flags = send_flags_at(place, batch);
        const auto begin_request =
            request.operation == Operation::write ? ibv_wr_rdma_write : ibv_wr_rdma_read;
        begin_request(queue, request.remote.key.value(), request.remote.address);
        const std::span<ibv_sge> list = translate(request, 0);  // the provider copies it at once
        ibv_wr_set_sge_list(queue, list.size(), list.data());
    }
    const int error_number = ibv_wr_complete(queue);
    return {error_number == 0 ? batch.size() : 0, error_number};
}

SendQueue::Posting SendQueue::post_chain(std::span<const WorkRequest> batch) {
    for (std::size_t place = 0; place < batch.size(); ++place) {
        const WorkRequest& request = batch[place];
        const std::span<ibv_sge> list = translate(request, place);
        ibv_send_wr& link = chain_[place];
        link.wr_id = credits_.next_number().value() + place;
        link.next = place + 1 < batch.size() ? &chain_[place + 1] : nullptr;
        link.sg_list = list.data();
        link.num_sge = static_cast<int>(list.size());
        link.opcode = request.operation == Operation::write ? IBV_WR_RDMA_WRITE : IBV_WR_RDMA_READ;
        link.send_flags = send_flags_at(place, batch);
        link.wr.rdma = {request.remote.address, request.remote.key.value()};
    }
    ibv_send_wr* refused = nullptr;
    const int error_number = ibv_post_send(connection_.queue_pair_.get(), chain_.data(), &refused);
    if (error_number == 0) return {batch.size(), 0};
    return {refused == nullptr ? 0 : static_cast<std::size_t>(refused - chain_.data()), error_number};
}

Result<unsigned> SendQueue::poll() {
    std::array<ibv_wc, completions_per_poll> completions;
    const int count = ibv_poll_cq(connection_.completions_.get(), completions_per_poll, completions.data());
    if (count < 0) return fail(ErrorCode::io_error, "the completion queue has failed; see the kernel's log");
    for (const ibv_wc& each : std::span{completions}.first(count))
        WEFT_TRY(credits_.note_completion(RequestNumber{each.wr_id}, static_cast<Status>(each.status),
                                          each.vendor_err));
    return count;
}

}  // namespace weft::rdma
