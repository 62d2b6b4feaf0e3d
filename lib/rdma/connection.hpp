// One end of a reliable connection: a queue pair and one buffer, alone in their protection domain.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <span>

#include "local/port.hpp"
#include "rdma/handle.hpp"
#include "rdma/send_credits.hpp"
#include "wire/lanes.hpp"

namespace weft::rdma {

using QueuePairNumber = Id<struct QueuePairNumberTag, std::uint32_t>;
using PacketNumber = Id<struct PacketNumberTag, std::uint32_t>;
using ServiceLevel = Id<struct ServiceLevelTag, std::uint8_t>;

constexpr ServiceLevel last_service_level{wire::service_level_count - 1};
constexpr std::uint32_t largest_24_bit_number = 0xff'ffff;  // of queue pairs and packets

// How requests reach the adapter: by ibv_wr_*, or by ibv_post_send.
enum class Interface : std::uint8_t { extended, post_send };

// What each end must know of the other.
struct Endpoint {
    Lid lid;
    Gid gid;
    local::GidType gid_type = local::GidType::unknown;
    wire::Mtu mtu{};
    PKey pkey;  // as the port holds it
    QueuePairNumber queue_pair;
    PacketNumber first_packet;
    std::uint8_t reads_served = 0;  // at once

    bool operator==(const Endpoint&) const = default;
};

struct ConnectionSettings {
    local::GidEntry gid;
    local::PKeyEntry pkey;
    Capacity capacity;
    bool exposes_buffer = false;                // to the peer's writes and reads
    Interface interface = Interface::extended;  // if the provider has it
};

class Connection {
public:
    static Result<Connection> open(const local::Port& port, const ConnectionSettings& settings);

    // Nothing is sent by this: the first request shows whether the peer can be reached.
    Result<> connect(const Endpoint& peer, ServiceLevel service_level);

    const Endpoint& endpoint() const { return endpoint_; }
    std::span<std::uint8_t> buffer() const { return {memory_.get(), settings_.capacity.buffer_bytes}; }
    RemoteMemory exposed() const;
    Interface interface() const { return settings_.interface; }

private:
    friend class SendQueue;

    struct FreeMemory {
        void operator()(std::uint8_t* memory) const { std::free(memory); }
    };

    Connection(local::Port port, ConnectionSettings settings);

    Result<> read_limits();
    Result<> register_buffer();
    Result<> create_queues();
    Result<> join_partition();
    Result<> start_receiving(const Endpoint& peer, ServiceLevel service_level);
    Result<> start_sending(const Endpoint& peer);
    Failure cannot(std::string_view what, int error_number) const;

    local::Port port_;
    ConnectionSettings settings_;
    Endpoint endpoint_;
    std::uint8_t reads_asked_ = 0;  // at once

    // Each needs those above it.
    std::unique_ptr<std::uint8_t, FreeMemory> memory_;
    Handle<ibv_context> context_;
    Handle<ibv_pd> domain_;
    Handle<ibv_mr> region_;
    Handle<ibv_cq> completions_;
    Handle<ibv_qp> queue_pair_;
};

}  // namespace weft::rdma
