// Quantities as people write them.
#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/clock.hpp"
#include "base/result.hpp"

namespace weft {

struct BitRate {
    std::uint64_t bits_per_second = 0;

    static constexpr BitRate gigabits(double count) { return {static_cast<std::uint64_t>(count * 1e9)}; }
    constexpr double in_gigabits() const { return static_cast<double>(bits_per_second) / 1e9; }
    constexpr std::uint64_t bytes_per_second() const { return bits_per_second / 8; }
    constexpr auto operator<=>(const BitRate&) const = default;
};

Result<Duration> parse_duration(std::string_view text);  // 500ms, 10s, 1.5m, 2h, 30d
Result<BitRate> parse_bit_rate(std::string_view text);   // 2.5Gb/s, 100 Gb/s, 100Gbps

std::string format_duration(Duration duration);  // in the largest unit that keeps it whole: 90s, 2m
std::string to_string(BitRate rate);             // 100 Gb/s

}  // namespace weft
