// Identifiers, each a type of its own so that one cannot be passed for another.
#pragma once

#include <compare>
#include <concepts>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include <fmt/format.h>

#include "base/result.hpp"

namespace weft {

template <class Tag, std::unsigned_integral Representation>
class Id {
public:
    using Value = Representation;

    constexpr Id() = default;
    // Narrows, so check the range of anything that came from outside first.
    template <std::integral Number>
    constexpr explicit Id(Number number) : value_(static_cast<Value>(number)) {}

    constexpr Value value() const { return value_; }
    constexpr auto operator<=>(const Id&) const = default;

private:
    Value value_ = 0;
};

using Guid = Id<struct GuidTag, std::uint64_t>;
using Lid = Id<struct LidTag, std::uint16_t>;
using PortNumber = Id<struct PortNumberTag, std::uint8_t>;

constexpr Lid last_unicast_lid{0xbfff};
constexpr Lid first_multicast_lid{0xc000};
constexpr Lid last_multicast_lid{0xfffe};
constexpr Lid permissive_lid{0xffff};

constexpr bool is_unicast(Lid lid) {
    return lid != Lid{} && lid <= last_unicast_lid;
}

// A partition key: a 15-bit base that names the partition, and a top bit for full membership.
class PKey : public Id<struct PKeyTag, std::uint16_t> {
public:
    using Id::Id;

    constexpr PKey base() const { return PKey{value() & ~full_bit}; }
    constexpr PKey as_full() const { return PKey{value() | full_bit}; }
    constexpr PKey as_limited() const { return base(); }
    constexpr bool is_full() const { return (value() & full_bit) != 0; }
    // A zero base marks an empty table entry, whatever the top bit says.
    constexpr bool is_valid() const { return base().value() != 0; }

private:
    static constexpr unsigned full_bit = 0x8000;
};

constexpr PKey default_partition{0x7fff};

std::string to_string(Guid guid);  // 0x0002c90300000021
std::string to_string(PKey key);   // 0x8010

// Takes the spellings of the stock tools: 0x2c90300000021, 0002c90300000021, 0002:c903:0000:0021 and
// 00:02:c9:03:00:00:00:21, in either case. Hexadecimal digits without 0x must number sixteen.
Result<Guid> parse_guid(std::string_view text);

}  // namespace weft

template <class Tag, class Value>
struct std::hash<weft::Id<Tag, Value>> {
    std::size_t operator()(weft::Id<Tag, Value> id) const noexcept { return std::hash<Value>{}(id.value()); }
};

template <class Tag, class Value>
struct fmt::formatter<weft::Id<Tag, Value>> : fmt::formatter<std::uint64_t> {
    auto format(weft::Id<Tag, Value> id, format_context& context) const {
        return fmt::formatter<std::uint64_t>::format(id.value(), context);
    }
};

template <>
struct fmt::formatter<weft::Guid> : fmt::formatter<std::string_view> {
    auto format(weft::Guid guid, format_context& context) const {
        return fmt::formatter<std::string_view>::format(to_string(guid), context);
    }
};

template <>
struct fmt::formatter<weft::PKey> : fmt::formatter<std::string_view> {
    auto format(weft::PKey key, format_context& context) const {
        return fmt::formatter<std::string_view>::format(to_string(key), context);
    }
};
