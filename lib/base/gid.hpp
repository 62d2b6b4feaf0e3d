// A 128-bit address: a port's subnet prefix and GUID, or the name of a multicast group.
#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/ids.hpp"

namespace weft {

constexpr std::uint64_t link_local_prefix = 0xfe80'0000'0000'0000;

struct Gid {
    std::uint64_t high = 0;
    std::uint64_t low = 0;

    static constexpr Gid of_port(std::uint64_t subnet_prefix, Guid port) {
        return {subnet_prefix, port.value()};
    }
    constexpr Guid guid() const { return Guid{low}; }
    constexpr bool is_multicast() const { return high >> 56 == 0xff; }
    constexpr auto operator<=>(const Gid&) const = default;
};

// Both as for an IPv6 address: ff12:401b:ffff::ffff:ffff.
std::string to_string(Gid gid);
Result<Gid> parse_gid(std::string_view text);

}  // namespace weft

template <>
struct fmt::formatter<weft::Gid> : fmt::formatter<std::string_view> {
    auto format(weft::Gid gid, format_context& context) const {
        return fmt::formatter<std::string_view>::format(to_string(gid), context);
    }
};
