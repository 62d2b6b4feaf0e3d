#include "base/units.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <optional>
#include <span>

#include "base/text.hpp"

namespace weft {
namespace {

struct Unit {
    std::string_view name;
    std::int64_t size;
};

constexpr std::array time_units{
    Unit{"d", Duration{24h}.count()},  Unit{"h", Duration{1h}.count()},
    Unit{"m", Duration{1min}.count()}, Unit{"min", Duration{1min}.count()},
    Unit{"s", Duration{1s}.count()},   Unit{"ms", Duration{1ms}.count()},
    Unit{"us", Duration{1us}.count()}, Unit{"ns", 1},
};

constexpr std::array rate_units{Unit{"gb/s", 1'000'000'000}, Unit{"gbps", 1'000'000'000},
                                Unit{"gbit/s", 1'000'000'000}, Unit{"gb/sec", 1'000'000'000}};

std::optional<std::int64_t> parse_quantity(std::string_view text, std::span<const Unit> units) {
    text = trim(text);
    double number = 0;
    const auto [end, error] =
        std::from_chars(text.data(), text.data() + text.size(), number, std::chars_format::fixed);
    if (error != std::errc{} || !std::isfinite(number) || number < 0) return std::nullopt;

    const std::string name = to_lower(trim(text.substr(end - text.data())));
    constexpr double largest = 4e18;  // leaves room to add the quantity to a time of day
    for (const Unit& unit : units) {
        const double scaled = number * static_cast<double>(unit.size);
        if (unit.name == name && scaled <= largest) return std::llround(scaled);
    }
    return std::nullopt;
}

}  // namespace

Result<Duration> parse_duration(std::string_view text) {
    if (const auto nanoseconds = parse_quantity(text, time_units)) return Duration{*nanoseconds};
    return fail(ErrorCode::invalid_argument, "{} is not a duration; write one like 500ms, 10s, 5m, 2h or 7d",
                in_quotes(text));
}

Result<BitRate> parse_bit_rate(std::string_view text) {
    if (const auto bits = parse_quantity(text, rate_units)) return BitRate{static_cast<std::uint64_t>(*bits)};
    return fail(ErrorCode::invalid_argument, "{} is not a rate; write one like 100Gb/s", in_quotes(text));
}

std::string format_duration(Duration duration) {
    for (const Unit& unit : time_units) {
        if (duration != Duration::zero() && duration.count() % unit.size == 0) {
            return fmt::format("{}{}", duration.count() / unit.size, unit.name);
        }
    }
    return "0s";
}

std::string to_string(BitRate rate) {
    return fmt::format("{:g} Gb/s", rate.in_gigabits());
}

}  // namespace weft
