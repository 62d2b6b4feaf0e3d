#include "base/byte_size.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "base/text.hpp"

namespace weft {
namespace {

struct ByteUnit {
    std::string_view name;
    std::uint64_t bytes;
};

// The first that fits is the one to show.
constexpr auto byte_units = std::to_array<ByteUnit>({
    {"TiB", 1ULL << 40},
    {"GiB", 1ULL << 30},
    {"MiB", 1ULL << 20},
    {"KiB", 1ULL << 10},
    {"B", 1},
    {"TB", 1'000'000'000'000},
    {"GB", 1'000'000'000},
    {"MB", 1'000'000},
    {"kB", 1'000},
});

}  // namespace

Result<std::uint64_t> parse_byte_size(std::string_view text) {
    const std::string_view whole = trim(text);
    const std::size_t digits = std::min(whole.find_first_not_of("0123456789"), whole.size());
    const std::optional<std::uint64_t> count = parse_digits(whole.substr(0, digits), 10);
    const std::string name = to_lower(trim(whole.substr(digits)));
    for (const ByteUnit& unit : byte_units) {
        if (count && name == to_lower(unit.name) &&
            *count <= std::numeric_limits<std::uint64_t>::max() / unit.bytes) {
            return *count * unit.bytes;
        }
    }
    return fail(ErrorCode::invalid_argument,
                "{} is not a size; write a whole number and a unit, like 500MiB or 20GB", in_quotes(text));
}

std::string format_byte_size(std::uint64_t bytes) {
    for (const ByteUnit& unit : byte_units) {
        if (bytes > 0 && bytes % unit.bytes == 0) return fmt::format("{}{}", bytes / unit.bytes, unit.name);
    }
    return "0B";
}

std::string rounded_byte_size(std::uint64_t bytes) {
    for (const ByteUnit& unit : byte_units) {
        if (unit.bytes == 1) break;
        if (bytes >= unit.bytes) {
            return fmt::format("{:.1f} {}", static_cast<double>(bytes) / static_cast<double>(unit.bytes),
                               unit.name);
        }
    }
    return fmt::format("{} B", bytes);
}

}  // namespace weft
