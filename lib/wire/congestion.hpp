// The attributes of congestion control (IBA Annex A10).
#pragma once

#include <array>
#include <bitset>
#include <chrono>
#include <cstdint>

#include "base/ids.hpp"
#include "wire/mad.hpp"

namespace weft::wire {

constexpr std::uint8_t congestion_class_version = 2;

// A device's clock, which wraps every 73 minutes.
using CongestionTicks = std::chrono::duration<std::uint32_t, std::ratio<1024, 1'000'000'000>>;
using PortMask = std::bitset<256>;

struct CongestionEnvelope {
    std::uint64_t key = 0;
};
template <>
inline constexpr std::size_t payload_offset<CongestionEnvelope> = mad_header_size;

// So many packet times: the multiplier, divided by 2 to the power of the shift.
struct InjectionDelay {
    static constexpr unsigned last_shift = 3;
    static constexpr unsigned last_multiplier = 0x3fff;

    std::uint8_t shift = 0;
    std::uint16_t multiplier = 0;

    bool operator==(const InjectionDelay&) const = default;
};

struct CongestionInfo {
    static constexpr AttributeId id{0x11};
    static constexpr std::uint16_t supports_credit_starvation = 1;

    std::uint16_t capabilities = 0;
    std::uint8_t table_blocks = 0;
};

struct CongestionKeyInfo {
    static constexpr AttributeId id{0x12};

    std::uint64_t key = 0;
    bool is_protected = false;
    std::uint16_t lease_seconds = 0;
    std::uint16_t violations = 0;
};

// The first byte of the log says which of the two layouts it has. A reading restarts its counter and map.
enum class CongestionLogType : std::uint8_t { of_switch = 1, of_host = 2 };

struct SwitchCongestionLog {
    static constexpr AttributeId id{0x13};

    // A packet that was marked.
    struct Entry {
        Lid source;
        Lid destination;
        std::uint8_t service_level = 0;
        std::uint32_t time = 0;

        bool operator==(const Entry&) const = default;
    };

    CongestionLogType type = CongestionLogType::of_switch;
    std::uint8_t flags = 0;
    std::uint16_t events = 0;
    std::uint32_t time = 0;
    PortMask ports;
    std::array<Entry, 15> entries{};
};

struct HostCongestionLog {
    static constexpr AttributeId id{0x13};

    // A flow that was slowed as far as the trigger threshold.
    struct Entry {
        std::uint32_t local_queue_pair = 0;
        std::uint8_t service_level = 0;
        std::uint8_t service_type = 0;
        std::uint32_t remote_queue_pair = 0;
        Lid local;
        Lid remote;
        std::uint32_t time = 0;

        bool operator==(const Entry&) const = default;
    };

    CongestionLogType type = CongestionLogType::of_host;
    std::uint8_t flags = 0;
    std::uint16_t events = 0;
    std::uint16_t service_levels = 0;
    std::uint32_t time = 0;
    std::array<Entry, 13> entries{};
};

template <>
inline constexpr std::size_t payload_offset<SwitchCongestionLog> = 32;
template <>
inline constexpr std::size_t payload_offset<HostCongestionLog> = 32;

struct SwitchCongestionSetting {
    static constexpr AttributeId id{0x14};

    // The bits of the control map, which say what a Set is to change.
    enum Part : std::uint8_t { victims = 1, credits = 2, marking = 4, starvation = 8, rate = 16 };

    std::uint32_t control_map = 0;
    PortMask victim_ports;
    PortMask credit_ports;
    std::uint8_t threshold = 0;
    std::uint8_t packet_size = 0;  // in credits of 64 bytes
    std::uint8_t starvation_threshold = 0;
    InjectionDelay starvation_delay;
    std::uint16_t marking_rate = 0;
};

// The modifier is the number of the block. Devices of IBA 1.2.1 use only 32 elements of each.
struct SwitchPortCongestionBlock {
    static constexpr AttributeId id{0x15};

    struct Element {
        bool is_valid = false;
        bool is_about_starvation = false;
        std::uint8_t threshold = 0;
        std::uint8_t packet_size = 0;
        std::uint16_t parameter = 0;  // the marking rate, or the delay of credits
    };

    std::array<Element, 48> elements{};
};

struct HostCongestionSetting {
    static constexpr AttributeId id{0x16};
    static constexpr std::uint16_t by_service_level = 1;

    struct Level {
        std::uint16_t timer = 0;
        std::uint8_t increase = 0;
        std::uint8_t trigger_threshold = 0;
        std::uint8_t minimum = 0;
    };

    std::uint16_t port_control = 0;
    std::uint16_t control_map = 0;  // the levels that a Set is to change
    std::array<Level, 16> levels{};
};

// The modifier is the number of the block.
struct CongestionTableBlock {
    static constexpr AttributeId id{0x17};
    static constexpr std::size_t size = 64;

    std::uint16_t limit = 0;  // the last index in use, of the whole table
    std::array<InjectionDelay, size> entries{};
};

struct CongestionTimestamp {
    static constexpr AttributeId id{0x18};

    std::uint32_t time = 0;
};

Mad congestion_request(Method method, AttributeId attribute, std::uint32_t modifier = 0);

}  // namespace weft::wire
