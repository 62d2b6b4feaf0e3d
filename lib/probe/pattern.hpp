// Test data that both ends can make. It depends on the round, the direction and the place, so data that is
// stale or misplaced is wrong data.
#pragma once

#include <cstdint>
#include <span>

#include "rdma/work.hpp"

namespace weft::probe {

struct Pattern {
    std::uint64_t round = 0;
    rdma::Operation operation = rdma::Operation::write;
};

struct Damage {
    std::uint64_t wrong_bytes = 0;
    std::uint64_t first_offset = 0;

    bool operator==(const Damage&) const = default;
};

void fill(std::span<std::uint8_t> bytes, Pattern pattern);
Damage compare(std::span<const std::uint8_t> bytes, Pattern pattern);

}  // namespace weft::probe
