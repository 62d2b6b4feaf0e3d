// The partition policy as plain structs: what the administrator asked for, before it meets a fabric.
#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "base/gid.hpp"
#include "base/position_iterator.hpp"
#include "base/units.hpp"
#include "config/qos.hpp"

namespace weft::config {

enum class Membership : std::uint8_t { limited, full, both };

enum class Keyword : std::uint8_t { all, hosts, switches, routers, self };

struct HostName {
    std::string text;  // one name, in lower case; lists are expanded when they are read

    auto operator<=>(const HostName&) const = default;
};

using Selector = std::variant<Guid, Keyword, HostName>;

inline bool is_keyword(const Selector& selector) {
    return std::holds_alternative<Keyword>(selector);
}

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
    std::map<std::string, std::string> labels;  // for other programs; they change nothing on the fabric

    // `members`, then `in_order`.
    std::vector<Member> mentions() const {
        std::vector<Member> all = members;
        all.insert(all.end(), in_order.begin(), in_order.end());
        return all;
    }
    std::vector<Selector> selectors() const;  // of every list

    bool operator==(const Partition&) const = default;
};

bool are_equal(const Partition& one, const Partition& other);  // at once, if the two are shared

// Its copies share the partitions that they do not replace, so a change costs as much as what it touches.
class PartitionList {
public:
    using Iterator = PositionIterator<PartitionList, Partition>;

    PartitionList() = default;
    PartitionList(std::initializer_list<Partition> partitions);

    std::size_t size() const { return entries().size(); }
    bool empty() const { return entries().empty(); }
    Iterator begin() const { return {*this, 0}; }
    Iterator end() const { return {*this, size()}; }
    const Partition& nth(std::size_t position) const { return entries()[position]->partition; }
    const Partition& operator[](std::size_t position) const { return nth(position); }
    const Partition& at(std::size_t position) const { return entries().at(position)->partition; }
    const Partition& front() const { return nth(0); }
    const Partition& back() const { return nth(size() - 1); }
    const std::string& yaml_of(std::size_t position) const;  // made once for all copies

    PartitionList slice(std::size_t position, std::size_t count) const;
    PartitionList only(const auto& is_wanted) const {
        PartitionList part;
        for (const std::shared_ptr<Entry>& entry : entries()) {
            if (is_wanted(entry->partition)) part.edit().push_back(entry);
        }
        return part;
    }

    void push_back(Partition partition) { edit().push_back(std::make_shared<Entry>(std::move(partition))); }
    void replace(std::size_t position, Partition partition) {
        edit()[position] = std::make_shared<Entry>(std::move(partition));
    }
    void splice(std::size_t position, std::size_t removed, const PartitionList& added);
    void erase_if(const auto& is_unwanted) {
        if (std::ranges::any_of(*this, is_unwanted))
            std::erase_if(edit(), [&](const auto& entry) { return is_unwanted(entry->partition); });
    }
    // Those that `change` leaves as they were stay shared.
    void edit_each(const auto& change) {
        for (std::size_t position = 0; position < size(); ++position) {
            Partition copy = nth(position);
            change(copy);
            if (copy != nth(position)) replace(position, std::move(copy));
        }
    }

    bool operator==(const PartitionList& other) const;

private:
    struct Entry {
        explicit Entry(Partition given) : partition(std::move(given)) {}

        Partition partition;
        std::once_flag is_written;
        std::string yaml;
    };

    using Entries = std::vector<std::shared_ptr<Entry>>;

    const Entries& entries() const {
        static const Entries none;
        return shared_ ? *shared_ : none;
    }
    Entries& edit();

    std::shared_ptr<Entries> shared_;  // null for none
};

// Names and keys are unique. The default partition is here only if the administrator wrote it.
struct Policy {
    PartitionList partitions;
    QosPtr qos;  // or null

    bool operator==(const Policy& other) const;
};

// Of one key. Either is null where the partition does not exist.
struct PartitionChange {
    const Partition* before = nullptr;
    const Partition* after = nullptr;

    PKey key() const { return (after != nullptr ? after : before)->pkey; }
    bool keeps_settings() const;  // all but the lists of ports
};

// In the order of their keys. They point into the two policies.
std::vector<PartitionChange> changed_partitions(const Policy& before, const Policy& after);
bool differ_only_in_members(const Policy& before, const Policy& after);

}  // namespace weft::config
