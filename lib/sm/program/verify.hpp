// Reads back what was written. A host's owner can write the host's own table, and so can a stray tool.
#pragma once

#include <vector>

#include "sm/program/drift.hpp"
#include "sm/program/writing.hpp"

namespace weft::sm {

// End ports, and the switch ports that enforce their partitions.
std::vector<fabric::PortIndex> ports_with_keys(const Plan& plan);

// What it finds stays in the inventory, so the next sweep mends it.
Task<Verification> read_back(Writing& writing, std::vector<fabric::PortIndex> ports);

// The next few ports of a round that visits them all.
class VerificationRound {
public:
    std::vector<fabric::PortIndex> next_share(const Plan& plan, std::size_t shares_in_a_round);

private:
    std::size_t position_ = 0;
};

}  // namespace weft::sm
