// From an attribute's fields to a sample's counts, and the rule for clearing them.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "pm/sweep.hpp"

namespace weft::pm {

inline constexpr auto counter_of_source = [] {
    std::array<history::Counter, wire::port_counter_count> counters{};
    for (const auto& info : history::all_counters)
        counters.at(static_cast<std::size_t>(info.source)) = info.counter;
    return counters;
}();

constexpr history::Counter counter_of(wire::PortCounter source) {
    return counter_of_source[static_cast<std::size_t>(source)];
}

// Clearing at half means that no steady rate fills a counter unless it does so from zero in one interval.
constexpr bool is_filling(std::uint64_t value, std::uint64_t ceiling) {
    return value > ceiling / 2;
}

// The answer to a Set holds the counters as they are afterwards. Only one that has fallen is surely cleared.
inline void note_clear(Count& count, std::optional<std::uint64_t> afterwards) {
    count.clear =
        afterwards && *afterwards < count.value ? Count::Clear::confirmed : Count::Clear::unconfirmed;
}

}  // namespace weft::pm
