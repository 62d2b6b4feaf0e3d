// What a port tells of its physical layer: the standard FEC counters, and NVIDIA's GeneralInfo and registers.
// The latter follow mstflint's register database, and none has been checked against a device.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "base/ids.hpp"
#include "wire/mad.hpp"

namespace weft::wire {

// PortExtendedSpeedsCounters. It has one form for Reed-Solomon codes and one for the others. Each leaves the
// other's counts of uncorrectable blocks reserved, so it can be read without knowing which is in use.
struct FecCounters {
    static constexpr AttributeId id{0x1f};

    PortNumber port;
    std::array<std::uint32_t, 12> corrected_by_lane{};  // symbols with Reed-Solomon, and otherwise blocks
    std::array<std::uint32_t, 12> uncorrectable_by_lane{};
    std::uint32_t uncorrectable_of_port = 0;  // with Reed-Solomon
    std::uint32_t corrected_of_port = 0;

    std::uint64_t corrected() const;
    std::uint64_t uncorrectable() const;
    bool is_saturated() const;  // a count of corrections is
};

using Text16 = std::array<std::uint8_t, 16>;
std::string text_of(const Text16& field);  // printable, and without its padding
Text16 text16(std::string_view text);

// The rest are of MadClass::nvidia, where they follow a key of 8 bytes.
struct GeneralInfo {
    static constexpr AttributeId id{0x17};

    std::uint16_t device_id = 0;
    std::uint32_t uptime_seconds = 0;
    std::array<std::uint8_t, 3> short_version{};  // of older firmware
    std::array<std::uint32_t, 3> version{};
    Text16 psid{};
    bool has_register_gets = false;

    std::string firmware() const;  // "31.2012.1068"
};
template <>
inline constexpr std::size_t payload_offset<GeneralInfo> = 32;

// A Get of AccessRegister names the register in its modifier. Its first block, which has all the fields
// below, starts at this byte of the MAD.
constexpr AttributeId access_register{0x51};
constexpr std::size_t register_offset = 36;

// How PPCNT and PDDR begin.
struct RegisterPort {
    PortNumber number;
    std::uint8_t numbering = 1;  // InfiniBand's port numbers, and not the chip's
};

struct BitErrorRate {
    std::uint8_t coefficient = 0;
    std::uint8_t magnitude = 0;

    std::optional<double> value() const;  // nothing if the firmware leaves it blank
    static BitErrorRate of(double rate);
};

// PPCNT, the group of physical layer statistics.
struct PhyStatistics {
    static constexpr std::uint16_t register_id = 0x5008;
    static constexpr std::uint8_t selector = 0x16;

    RegisterPort port;
    std::uint8_t selected = selector;
    bool clears = false;  // in a Get too
    std::uint64_t milliseconds = 0;
    std::uint64_t received_bits = 0;
    std::uint64_t symbol_errors = 0;
    std::uint64_t corrected_bits = 0;
    BitErrorRate raw;        // before FEC
    BitErrorRate effective;  // after it
    BitErrorRate symbol;     // after retransmission too
};

// PDDR, page 3.
struct ModuleInfo {
    static constexpr std::uint16_t register_id = 0x5031;
    static constexpr std::uint8_t selector = 3;
    enum class Type : std::uint8_t { unknown, active_cable, optical_module, passive_copper, unplugged };

    RegisterPort port;
    std::uint8_t selected = selector;
    std::uint8_t has_microwatts = 1;  // or else dBm
    Type type{};
    Text16 vendor{};
    Text16 part{};
    Text16 serial{};
    std::int16_t temperature = 0;  // in 1/256 of a degree Celsius, as is its limit
    std::array<std::uint16_t, 8> received_power{};
    std::array<std::uint16_t, 8> sent_power{};
    std::int16_t highest_temperature = 0;
    std::uint16_t highest_received_power = 0;
    std::uint16_t lowest_received_power = 0;

    double dbm_of(std::uint16_t power) const;
};

// PDDR, page 6.
struct LinkDownInfo {
    static constexpr std::uint16_t register_id = 0x5031;
    static constexpr std::uint8_t selector = 6;
    enum class Reason : std::uint8_t {
        none = 0,
        high_error_rate = 2,
        command = 22,
        cable_pulled = 23,
        peer_down = 32
    };

    RegisterPort port;
    std::uint8_t selected = selector;
    Reason local_reason{};
    Reason remote_reason{};
};

template <class Register>
    requires(Register::register_id != 0)
inline constexpr std::size_t payload_offset<Register> = register_offset;

std::string_view to_string(ModuleInfo::Type type);
std::string to_string(LinkDownInfo::Reason reason);

template <class Register>
Mad register_get(PortNumber port) {
    Mad mad;
    mad.set_header({.mad_class = MadClass::nvidia,
                    .method = Method::get,
                    .attribute = access_register,
                    .modifier = Register::register_id});
    mad.set_payload(Register{.port = {port}});
    return mad;
}

}  // namespace weft::wire
