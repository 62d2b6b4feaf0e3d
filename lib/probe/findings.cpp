#include "probe/findings.hpp"

#include "base/text.hpp"

namespace weft::probe {
namespace {

// The fabric drops what it will not carry without a word, so silence has many causes.
std::string cause_of_silence(const FailureContext& known) {
    if (!known.own_key.is_full() && !known.peer_key.is_full()) {
        return fmt::format("both ports are only limited members of partition {}; one must be a full member",
                           known.own_key.base());
    }
    if (known.only_small_packets_passed)
        return "small packets pass but large ones do not: a link on the path has a smaller MTU; try --mtu";
    if (known.requests_succeeded > 0) {
        return fmt::format(
            "the path carried {} and then stopped: a link, a route or a membership changed, or the peer's "
            "host is down",
            counted(known.requests_succeeded, "request"));
    }
    return fmt::format("{}; weftctl explain tells which",
                       words_for(rdma::Status::retry_exceeded).likely_cause);
}

std::string cause_of(rdma::Status status, const FailureContext& known) {
    // While a process ends, its buffer may go just before its queue pair does.
    const bool needs_peer = status == rdma::Status::retry_exceeded || status == rdma::Status::remote_access;
    if (needs_peer && known.listener_has_gone)
        return "the peer has vanished: the listener's TCP connection closed too";
    if (status == rdma::Status::retry_exceeded) return cause_of_silence(known);
    return std::string{words_for(status).likely_cause};
}

}  // namespace

Finding explain(const rdma::Completion& failed, const FailureContext& known) {
    const rdma::StatusWords words = words_for(failed.status);
    return {.code = std::string{words.code},
            .message = fmt::format("an RDMA {} failed: {} (status {}, vendor syndrome {:#x})",
                                   to_string(failed.operation), words.text,
                                   static_cast<std::uint32_t>(failed.status), failed.vendor_syndrome),
            .likely_cause = cause_of(failed.status, known),
            .completion = failed};
}

Finding explain(const Damage& damage, Pattern pattern) {
    return {.code = "wrong_data",
            .message = fmt::format("the RDMA {}s of round {} completed, but left {}, the first at offset {}",
                                   to_string(pattern.operation), pattern.round + 1,
                                   counted(damage.wrong_bytes, "wrong byte"), damage.first_offset),
            .likely_cause =
                "links check their packets, so suspect an adapter, its PCIe slot or memory at either end"};
}

Finding not_a_member(std::string_view port, PKey partition) {
    return {.code = "not_a_member",
            .message = fmt::format("{} is not a member of partition {}", port, partition)};
}

}  // namespace weft::probe
