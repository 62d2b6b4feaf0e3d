// The attributes of performance management (IBA 16.1).
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "base/gid.hpp"
#include "base/ids.hpp"
#include "wire/mad.hpp"

namespace weft::wire {

// Bits of a performance agent's ClassPortInfo.
enum class PerformanceCapability : std::uint16_t {
    all_port_select = 1U << 8,
    extended_counters = 1U << 9,        // the four of data and packets, and the unicast and multicast ones
    extended_data_counters = 1U << 10,  // only the four
    xmit_wait = 1U << 12,
    rs_fec_counters = 1U << 14,
    qp1_dropped = 1U << 15,
};

enum class PerformanceCapability2 : std::uint8_t {
    extended_error_counters = 1U << 1,  // PortCountersExtended carries the errors too
};

struct ClassPortInfo {
    static constexpr AttributeId id = AttributeId::class_port_info;

    struct GlobalRoute {
        Gid gid;
        std::uint8_t traffic_class = 0;
        std::uint32_t flow_label = 0;
    };
    struct TrapTarget {
        GlobalRoute route;
        std::uint8_t service_level = 0;
        Lid lid;
        PKey pkey;
        std::uint8_t hop_limit = 0;
        std::uint32_t queue_pair = 0;
        std::uint32_t qkey = 0;
    };

    std::uint8_t base_version = 1;
    std::uint8_t class_version = 1;
    std::uint16_t capabilities = 0;
    std::uint32_t capabilities2 = 0;
    std::uint8_t response_time = 0;
    std::uint8_t redirect_service_level = 0;
    Lid redirect_lid;
    PKey redirect_pkey;
    std::uint32_t redirect_queue_pair = 0;
    std::uint32_t redirect_qkey = 0;
    GlobalRoute redirect_route;
    TrapTarget traps;

    bool has(PerformanceCapability bit) const { return (capabilities & static_cast<unsigned>(bit)) != 0; }
    bool has(PerformanceCapability2 bit) const { return (capabilities2 & static_cast<unsigned>(bit)) != 0; }
};

enum class PortCounter : std::uint8_t {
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
    xmit_words,  // of four bytes
    rcv_words,
    xmit_packets,
    rcv_packets,
    xmit_wait,
    qp1_dropped,
    unicast_xmit_packets,
    unicast_rcv_packets,
    multicast_xmit_packets,
    multicast_rcv_packets,
    inactive_discards,
    mtu_discards,
    switch_lifetime_discards,
    head_of_queue_discards,
    dlid_mapping_errors,
    vl_mapping_errors,
    looping_errors,
    rcv_fecn_packets,
    rcv_becn_packets,
    xmit_time_congested,
};

constexpr std::size_t port_counter_count = 32;

struct CounterField {
    PortCounter counter;
    std::uint16_t offset;  // in bits
    std::uint8_t width;
    std::uint8_t select_bit;  // 0-15 are in CounterSelect, 16 and up in CounterSelect2

    // A counter sticks here. It does not wrap.
    constexpr std::uint64_t ceiling() const { return ~std::uint64_t{0} >> (64 - width); }
    constexpr std::uint32_t select_mask() const { return 1U << select_bit; }
};

template <AttributeId Id>
struct CounterAttribute {
    static constexpr AttributeId id = Id;
    static std::span<const CounterField> fields();

    PortNumber port;
    std::uint32_t select = 0;  // the counters that a Set clears
    std::array<std::uint64_t, port_counter_count> values{};

    std::uint64_t& operator[](PortCounter counter) { return values[static_cast<std::size_t>(counter)]; }
    std::uint64_t operator[](PortCounter counter) const { return values[static_cast<std::size_t>(counter)]; }
};

using PortCounters = CounterAttribute<AttributeId::port_counters>;
using PortCountersExtended = CounterAttribute<AttributeId::port_counters_extended>;

template <>
std::span<const CounterField> PortCounters::fields();
template <>
std::span<const CounterField> PortCountersExtended::fields();

}  // namespace weft::wire
