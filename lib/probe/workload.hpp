// What a probe sends, its limits, and where each request's data lies.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/clock.hpp"
#include "rdma/work.hpp"

namespace weft::probe {

constexpr std::uint64_t most_message_bytes = 16 << 20;  // and so the most that a listener sets aside
constexpr std::uint64_t most_segments = 64;
constexpr std::uint64_t most_queue_depth = 4096;
constexpr std::uint64_t most_samples = 1'000'000;
constexpr std::uint64_t most_rounds = 1024;  // of verification
constexpr Duration longest_measurement = 2min;

struct Workload {
    std::uint64_t message_bytes = 64 << 10;
    std::uint64_t segments = 2;  // of each message
    std::uint64_t queue_depth = 128;
    std::uint64_t batch = 16;
    std::uint64_t samples = 1000;  // of each latency
    Duration duration = 1s;        // of each bandwidth, and at most of each latency

    // The others hold only for a workload that has passed this.
    Result<> check() const;

    // Each end's buffer is a row of slots, of one message each.
    std::size_t slots() const;
    std::size_t buffer_bytes() const { return slots() * message_bytes; }
    // How often the whole buffer is written and read, so that the send queue wraps several times.
    std::uint64_t rounds() const;

    // In the order of the message. They lie in the slot back to front, so that an adapter which ignores the
    // list cannot pass.
    std::vector<rdma::Segment> segments_of(std::size_t slot) const;
    // Between the order of the listener's buffer and that of the prober's.
    void scatter(std::span<const std::uint8_t> in_order, std::span<std::uint8_t> buffer) const;
    void gather(std::span<const std::uint8_t> buffer, std::span<std::uint8_t> in_order) const;
};

}  // namespace weft::probe
