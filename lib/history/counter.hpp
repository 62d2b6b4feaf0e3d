// The counters that an image can hold, and their names in the API.
#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "wire/performance.hpp"

namespace weft::history {

enum class Counter : std::uint8_t {
    xmit_bytes,
    rcv_bytes,
    xmit_packets,
    rcv_packets,
    unicast_xmit_packets,
    unicast_rcv_packets,
    multicast_xmit_packets,
    multicast_rcv_packets,
    xmit_wait,
    symbol_errors,
    link_error_recoveries,
    link_downs,
    rcv_errors,
    rcv_remote_physical_errors,
    rcv_switch_relay_errors,
    xmit_discards,
    xmit_constraint_errors,
    rcv_constraint_errors,
    local_link_integrity_errors,
    excessive_buffer_overruns,
    vl15_dropped,
    qp1_dropped,
    // Why packets were discarded.
    inactive_discards,
    mtu_discards,
    switch_lifetime_discards,
    head_of_queue_discards,
    // Why a switch could not relay them.
    dlid_mapping_errors,
    vl_mapping_errors,
    looping_errors,
    // Congestion control.
    rcv_fecn_packets,
    rcv_becn_packets,
    xmit_time_congested,
};

enum class CounterUnit : std::uint8_t { bytes, packets, ticks, events };

struct CounterInfo {
    Counter counter;
    std::string_view name;  // permanent
    CounterUnit unit;
    wire::PortCounter source;

    // Devices count data in words of four bytes.
    constexpr std::uint64_t units_per_count() const { return unit == CounterUnit::bytes ? 4 : 1; }
};

// In the order of the enum, which is also the order to show them in.
inline constexpr auto all_counters = [] {
    using enum Counter;
    using enum CounterUnit;
    using Wire = wire::PortCounter;
    return std::to_array<CounterInfo>({
        {xmit_bytes, "xmit_bytes", bytes, Wire::xmit_words},
        {rcv_bytes, "rcv_bytes", bytes, Wire::rcv_words},
        {xmit_packets, "xmit_packets", packets, Wire::xmit_packets},
        {rcv_packets, "rcv_packets", packets, Wire::rcv_packets},
        {unicast_xmit_packets, "unicast_xmit_packets", packets, Wire::unicast_xmit_packets},
        {unicast_rcv_packets, "unicast_rcv_packets", packets, Wire::unicast_rcv_packets},
        {multicast_xmit_packets, "multicast_xmit_packets", packets, Wire::multicast_xmit_packets},
        {multicast_rcv_packets, "multicast_rcv_packets", packets, Wire::multicast_rcv_packets},
        {xmit_wait, "xmit_wait_ticks", ticks, Wire::xmit_wait},
        {symbol_errors, "symbol_errors", events, Wire::symbol_errors},
        {link_error_recoveries, "link_error_recoveries", events, Wire::link_error_recoveries},
        {link_downs, "link_downs", events, Wire::link_downs},
        {rcv_errors, "rcv_errors", events, Wire::rcv_errors},
        {rcv_remote_physical_errors, "rcv_remote_physical_errors", events, Wire::rcv_remote_physical_errors},
        {rcv_switch_relay_errors, "rcv_switch_relay_errors", events, Wire::rcv_switch_relay_errors},
        {xmit_discards, "xmit_discards", events, Wire::xmit_discards},
        {xmit_constraint_errors, "xmit_constraint_errors", events, Wire::xmit_constraint_errors},
        {rcv_constraint_errors, "rcv_constraint_errors", events, Wire::rcv_constraint_errors},
        {local_link_integrity_errors, "local_link_integrity_errors", events,
         Wire::local_link_integrity_errors},
        {excessive_buffer_overruns, "excessive_buffer_overruns", events, Wire::excessive_buffer_overruns},
        {vl15_dropped, "vl15_dropped", events, Wire::vl15_dropped},
        {qp1_dropped, "qp1_dropped", events, Wire::qp1_dropped},
        {inactive_discards, "inactive_discards", events, Wire::inactive_discards},
        {mtu_discards, "mtu_discards", events, Wire::mtu_discards},
        {switch_lifetime_discards, "switch_lifetime_discards", events, Wire::switch_lifetime_discards},
        {head_of_queue_discards, "head_of_queue_discards", events, Wire::head_of_queue_discards},
        {dlid_mapping_errors, "dlid_mapping_errors", events, Wire::dlid_mapping_errors},
        {vl_mapping_errors, "vl_mapping_errors", events, Wire::vl_mapping_errors},
        {looping_errors, "looping_errors", events, Wire::looping_errors},
        {rcv_fecn_packets, "rcv_fecn_packets", packets, Wire::rcv_fecn_packets},
        {rcv_becn_packets, "rcv_becn_packets", packets, Wire::rcv_becn_packets},
        {xmit_time_congested, "xmit_time_congested_ticks", ticks, Wire::xmit_time_congested},
    });
}();

constexpr const CounterInfo& describe(Counter counter) {
    return all_counters[static_cast<std::size_t>(counter)];
}

template <class T>
struct PerCounter {
    std::array<T, all_counters.size()> values{};

    constexpr T& operator[](Counter counter) { return values[static_cast<std::size_t>(counter)]; }
    constexpr const T& operator[](Counter counter) const { return values[static_cast<std::size_t>(counter)]; }
};

class CounterSet {
public:
    // The bits go by the enum, which only ever grows at its end, so they may be stored.
    static constexpr CounterSet from_bits(std::uint32_t bits) {
        CounterSet set;
        set.bits_ = bits;
        return set;
    }
    static constexpr CounterSet all() { return from_bits(~0U >> (32 - all_counters.size())); }
    constexpr std::uint32_t bits() const { return bits_; }

    constexpr bool contains(Counter counter) const { return (bits_ & bit(counter)) != 0; }
    constexpr bool empty() const { return bits_ == 0; }
    constexpr void insert(Counter counter) { bits_ |= bit(counter); }
    constexpr void erase(Counter counter) { bits_ &= ~bit(counter); }
    constexpr CounterSet& operator|=(CounterSet other) {
        bits_ |= other.bits_;
        return *this;
    }
    constexpr bool operator==(const CounterSet&) const = default;

private:
    static_assert(all_counters.size() <= 32);
    static constexpr std::uint32_t bit(Counter counter) { return 1U << static_cast<unsigned>(counter); }

    std::uint32_t bits_ = 0;
};

// A counter that devices also keep apart for each service level or lane.
enum class Split : std::uint8_t { xmit_bytes_by_level, rcv_bytes_by_level, xmit_wait_by_lane };

inline constexpr std::array all_splits{Split::xmit_bytes_by_level, Split::rcv_bytes_by_level,
                                       Split::xmit_wait_by_lane};

// The counter of the whole port, whose name and unit its parts share.
constexpr Counter whole_of(Split split) {
    constexpr std::array wholes{Counter::xmit_bytes, Counter::rcv_bytes, Counter::xmit_wait};
    return wholes[static_cast<std::size_t>(split)];
}

// One service level's or one lane's share of a counter.
struct Part {
    Split split{};
    std::uint8_t index = 0;  // the level or the lane, below 16

    auto operator<=>(const Part&) const = default;
};

class SplitSet {
public:
    static constexpr SplitSet from_bits(std::uint8_t bits) {
        SplitSet set;
        set.bits_ = bits;
        return set;
    }
    constexpr std::uint8_t bits() const { return bits_; }

    constexpr bool contains(Split split) const { return (bits_ & bit(split)) != 0; }
    constexpr void insert(Split split) { bits_ |= bit(split); }
    constexpr bool operator==(const SplitSet&) const = default;

private:
    static constexpr std::uint8_t bit(Split split) {
        return static_cast<std::uint8_t>(1U << static_cast<unsigned>(split));
    }

    std::uint8_t bits_ = 0;
};

}  // namespace weft::history
