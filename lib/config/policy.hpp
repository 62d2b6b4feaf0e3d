// The partition policy as plain structs: what the administrator asked for, before it meets a fabric.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "base/gid.hpp"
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

// What a multicast group is created with.
struct GroupSettings {
    unsigned mtu_bytes = 2048;
    BitRate rate = BitRate::gigabits(10);
    std::optional<std::uint32_t> q_key;  // none: 0x0b1b for an IP group, and 0 for any other
    std::uint8_t traffic_class = 0;
    std::uint32_t flow_label = 0;
    std::set<std::uint8_t> scopes;  // one group for each, whatever scope the MGID shows; none: link-local

    bool operator==(const GroupSettings&) const = default;
};

using Ipoib = GroupSettings;  // of the broadcast group

// A group that exists before anyone joins it.
struct MulticastGroup {
    Gid mgid;  // as written: an IP group may have zeros in place of its partition's key
    GroupSettings settings;
    std::optional<std::uint8_t> service_level;  // none: the partition's

    bool operator==(const MulticastGroup&) const = default;
};

struct Partition {
    std::string name;
    PKey pkey;  // the base, without the membership bit
    // A port that several of these select gets the strongest: both, then full, then limited.
    std::vector<Member> members;
    // Applied after `members`, one by one: each sets the membership of its ports, even to a weaker one.
    // OpenSM's "ALL=full, 0x21=limited" needs this.
    std::vector<Member> in_order;
    std::vector<Selector> except;  // never members, whatever else selects them
    bool exclusive = false;        // a host port is in at most one such partition
    bool index0 = false;
    std::vector<Selector> index0_members;  // the claim is made for these alone
    std::optional<Ipoib> ipoib;
    std::uint8_t service_level = 0;
    std::optional<unsigned> bandwidth_percent;
    std::vector<MulticastGroup> multicast;

    // `members`, then `in_order`.
    std::vector<Member> mentions() const {
        std::vector<Member> all = members;
        all.insert(all.end(), in_order.begin(), in_order.end());
        return all;
    }
    bool operator==(const Partition&) const = default;
};

// Names and keys are unique. The default partition is here only if the administrator wrote it.
struct Policy {
    std::vector<Partition> partitions;

    bool operator==(const Policy&) const = default;
};

}  // namespace weft::config
