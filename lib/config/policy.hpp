// The partition policy as plain structs: what the administrator asked for, before it meets a fabric.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/ids.hpp"
#include "base/units.hpp"

namespace weft::config {

enum class Membership : std::uint8_t { limited, full, both };

enum class Keyword : std::uint8_t { all, hosts, switches, routers, self };

struct HostName {
    std::string text;  // one name, in lower case; lists are expanded when they are read

    auto operator<=>(const HostName&) const = default;
};

using Selector = std::variant<Guid, Keyword, HostName>;

struct Member {
    Selector ports;
    Membership membership = Membership::limited;

    bool operator==(const Member&) const = default;
};

struct Ipoib {
    unsigned mtu_bytes = 2048;
    BitRate rate = BitRate::gigabits(10);

    bool operator==(const Ipoib&) const = default;
};

struct Partition {
    std::string name;
    PKey pkey;  // the base, without the membership bit
    // A port that several of these select gets the strongest: both, then full, then limited.
    std::vector<Member> members;
    std::vector<Selector> except;  // never members, whatever else selects them
    bool index0 = false;
    std::optional<Ipoib> ipoib;
    std::uint8_t service_level = 0;
    std::optional<unsigned> bandwidth_percent;

    bool operator==(const Partition&) const = default;
};

// Names and keys are unique. The default partition is here only if the administrator wrote it.
struct Policy {
    std::vector<Partition> partitions;

    bool operator==(const Policy&) const = default;
};

}  // namespace weft::config
