// The cables, worst first. Pure, so it may run on any thread.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "health/cable_watch.hpp"

namespace weft::health {

struct RankedCable {
    // The worst first. Permanent, as spelt here.
    enum class Health : std::uint8_t { bad, suspect, good };

    fabric::HeldPort one;
    std::optional<fabric::HeldPort> other;  // nothing if the port has no link, and no record
    std::optional<fabric::PortIndex> link;  // its first end, if it is up
    Health health = Health::good;
    std::string reason;
    ErrorRates rates;
    double raw_rate = 0;  // before FEC, at the worse end
    const CableRecord* record = nullptr;
    bool is_removed = false;
};

std::string_view to_string(RankedCable::Health health);

// All cables, or those of one port or switch, or those that have or had a serial number. They point into the
// facts.
Result<std::vector<RankedCable>> rank_cables(const CableFacts& facts, const std::optional<std::string>& name);

}  // namespace weft::health
