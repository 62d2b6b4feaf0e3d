// Posts batches of writes and reads on a connection, and takes their completions. Neither allocates.
#pragma once

#include <span>
#include <vector>

#include "rdma/connection.hpp"
#include "rdma/send_credits.hpp"

struct ibv_send_wr;
struct ibv_sge;

namespace weft::rdma {

class SendQueue {
public:
    explicit SendQueue(Connection& connection);
    SendQueue(const SendQueue&) = delete;
    SendQueue& operator=(const SendQueue&) = delete;
    ~SendQueue();

    // With one doorbell, and only the last request signalled. A batch that does not fit is refused whole.
    Result<> post(std::span<const WorkRequest> batch);
    // Records the completions that are there, and says how many. It does not wait.
    Result<unsigned> poll();

    const SendCredits& credits() const { return credits_; }

private:
    struct Posting {
        std::size_t accepted = 0;
        int error_number = 0;
    };

    std::span<ibv_sge> translate(const WorkRequest& request, std::size_t place);
    Posting post_extended(std::span<const WorkRequest> batch);
    Posting post_chain(std::span<const WorkRequest> batch);

    Connection& connection_;
    SendCredits credits_;
    std::vector<ibv_sge> segments_;  // room for those of each request of a batch
    std::vector<ibv_send_wr> chain_;
};

}  // namespace weft::rdma
