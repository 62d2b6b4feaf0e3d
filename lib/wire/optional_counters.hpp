// The optional attributes of performance management (IBA 16.1.4). No capability bit announces them.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "wire/performance.hpp"

namespace weft::wire {

// These all have one shape: a port, a mask of what a Set clears, and a row of equally wide counters.
struct RowAttribute {
    AttributeId id{};
    std::uint8_t length = 0;
    std::uint8_t width = 0;                              // in bits
    std::array<std::optional<PortCounter>, 6> counters;  // by position, unless that is a level or a lane

    constexpr std::uint32_t ceiling() const { return ~std::uint32_t{0} >> (32 - width); }
};

inline constexpr RowAttribute rcv_error_details{
    AttributeId{0x15},
    6,
    16,
    {std::nullopt, std::nullopt, std::nullopt, PortCounter::dlid_mapping_errors,
     PortCounter::vl_mapping_errors, PortCounter::looping_errors}};
inline constexpr RowAttribute xmit_discard_details{
    AttributeId{0x16},
    4,
    16,
    {PortCounter::inactive_discards, PortCounter::mtu_discards, PortCounter::switch_lifetime_discards,
     PortCounter::head_of_queue_discards}};
inline constexpr RowAttribute xmit_wait_by_lane{AttributeId{0x1c}, 16, 16};
inline constexpr RowAttribute rcv_congestion{
    AttributeId{0x31}, 2, 32, {PortCounter::rcv_fecn_packets, PortCounter::rcv_becn_packets}};
inline constexpr RowAttribute xmit_congestion{AttributeId{0x34}, 1, 32, {PortCounter::xmit_time_congested}};
inline constexpr RowAttribute xmit_words_by_level{AttributeId{0x36}, 16, 32};
inline constexpr RowAttribute rcv_words_by_level{AttributeId{0x37}, 16, 32};

struct CounterRow {
    PortNumber port;
    std::uint16_t select = 0;  // bit 0 for the first counter
    std::array<std::uint32_t, 16> values{};
};

CounterRow row_in(const Mad& mad, const RowAttribute& attribute);
void set_row(Mad& mad, const RowAttribute& attribute, CounterRow row);

// PortSamplesControl, of which only the length of a tick matters here.
struct SamplesControl {
    static constexpr AttributeId id{0x10};

    PortNumber port;
    std::uint8_t tick = 0;  // a tick lasts as long as a lane takes to send this many bytes, and one more
};

}  // namespace weft::wire
