// Conditions on a port's measures, as in "utilization > 80 and congestion >= 100".
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "history/measures.hpp"

namespace weft::history {

constexpr std::size_t most_conditions = 32;

struct Condition {
    Measure measure{};
    bool is_above = true;
    bool or_equal = false;
    double bound = 0;
};

struct Conditions {
    std::vector<Condition> list;
    bool needs_all = true;  // AND, or else OR

    // A measure that is not known meets no condition. An empty list is always met.
    bool are_met(const Scorer& scorer, fabric::PortIndex port) const;
};

Result<Conditions> parse_conditions(std::string_view text);

}  // namespace weft::history
