// What prober and listener tell each other beside the fabric:
//
//     Request ►   ◄ Offer     then for each round:  Written ►   ◄ Damage     and at last:  Farewell ►
//
// Every message is one frame of one size, so no length is ever taken from the peer.
#pragma once

#include <array>
#include <cstdint>
#include <variant>

#include "probe/pattern.hpp"
#include "rdma/connection.hpp"

namespace weft::probe {

struct Request {
    rdma::Endpoint endpoint;  // its key names the partition
    rdma::ServiceLevel service_level;
    std::uint64_t buffer_bytes = 0;

    bool operator==(const Request&) const = default;
};

struct Offer {
    rdma::Endpoint endpoint;
    rdma::RemoteMemory memory;

    bool operator==(const Offer&) const = default;
};

// In place of an offer.
struct Refusal {
    enum class Reason : std::uint8_t { not_a_member, other_kind_of_gid, cannot_connect };
    Reason reason = Reason::cannot_connect;

    bool operator==(const Refusal&) const = default;
};

// The listener answers with what is wrong in its buffer, which by then holds the data for the round's reads.
struct Written {
    std::uint64_t round = 0;

    bool operator==(const Written&) const = default;
};

struct Farewell {
    bool passed = false;

    bool operator==(const Farewell&) const = default;
};

using Message = std::variant<Request, Offer, Refusal, Written, Damage, Farewell>;
using Frame = std::array<std::uint8_t, 128>;

Frame encode(Message message);
// It fails unless every field is within its range.
Result<Message> decode(const Frame& frame);

}  // namespace weft::probe
