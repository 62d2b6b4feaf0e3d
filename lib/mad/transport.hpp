// The seam to the fabric: one local port, real (libibumad) or simulated.
#pragma once

#include <cstdint>
#include <optional>

#include "base/clock.hpp"
#include "base/gid.hpp"
#include "base/result.hpp"
#include "wire/mad.hpp"

namespace weft::mad {

constexpr std::uint32_t general_services_qkey = 0x8001'0000;

// What a packet's GRH said. A response must have one exactly if its request had.
struct GlobalRoute {
    Gid peer;
    std::uint32_t flow_label = 0;
    std::uint8_t local_gid_index = 0;
    std::uint8_t hop_limit = 0;
    std::uint8_t traffic_class = 0;
};

// The far end of a MAD: where it goes, or where it came from. Answer a request at the address it came with.
struct Address {
    Lid lid;
    std::uint32_t queue_pair = 0;  // 0 for subnet management, 1 for every other class
    std::uint32_t qkey = 0;
    std::uint16_t pkey_index = 0;  // in the local port's table
    std::uint8_t service_level = 0;
    std::uint8_t path_bits = 0;
    std::optional<GlobalRoute> global;

    static constexpr Address directed() { return {.lid = permissive_lid}; }
    static constexpr Address general_services(Lid lid, std::uint16_t pkey_index) {
        return {.lid = lid, .queue_pair = 1, .qkey = general_services_qkey, .pkey_index = pkey_index};
    }
};

struct Packet {
    Address peer;
    wire::Mad mad;
};

// Called on the event loop, and never from inside Transport::send.
class Receiver {
public:
    virtual ~Receiver() = default;
    virtual void on_packet(const Packet& packet) = 0;
    // A table that a simulated host asked for: its start as a MAD, and the whole message.
    virtual void on_table(const Packet& start, wire::ConstBytes /*message*/) { on_packet(start); }
    // The transport knows that no answer will come to this request. It need not always know.
    virtual void on_unanswered(const wire::Header& request) = 0;
};

class Transport {
public:
    virtual ~Transport() = default;

    // Until there is a receiver, and after it is set to null, packets are dropped.
    virtual void deliver_to(Receiver* receiver) = 0;

    // `answer_within` is how long to listen for a response; zero for a MAD that expects none. The transport
    // never retries. Only the low 32 bits of a request's transaction id come back.
    virtual Result<> send(const Packet& packet, Duration answer_within) = 0;

    // Sends a response of subnet administration that may be longer than a MAD: its header, with RMPP marked
    // active, and then all of its records. The kernel cuts it into segments and sees them acknowledged.
    virtual Result<> send_rmpp(const Address& /*peer*/, wire::ConstBytes /*message*/) {
        return fail(ErrorCode::unsupported, "this transport carries no tables");
    }

    // Marks the port as a subnet manager's for as long as the transport lives. Traps, SMInfo requests and
    // those of subnet administration arrive only after this. It fails if another manager holds the port.
    virtual Result<> claim_subnet_manager() = 0;
};

}  // namespace weft::mad
