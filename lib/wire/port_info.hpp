// PortInfo (IBA 14.2.5.6) and the codes in it.
#pragma once

#include <cstdint>
#include <string_view>

#include "base/ids.hpp"
#include "wire/mad.hpp"

namespace weft::wire {

enum class PortState : std::uint8_t { no_change, down, init, armed, active, active_defer };
enum class PhysicalState : std::uint8_t {
    no_change,
    sleep,
    polling,
    disabled,
    training,
    link_up,
    recovery,
    test
};
enum class Mtu : std::uint8_t { bytes_256 = 1, bytes_512, bytes_1024, bytes_2048, bytes_4096 };
enum class DataLanes : std::uint8_t { no_change, one, two, four, eight, fifteen };

std::string_view to_string(PortState state);
std::string_view to_string(PhysicalState state);
unsigned byte_count(Mtu mtu);         // 0 for an unknown code
unsigned lane_count(DataLanes code);  // 0 for an unknown code

enum class Capability : std::uint32_t {
    is_sm = 0x0000'0002,
    traps = 0x0000'0008,
    sl_mapping = 0x0000'0040,
    sm_disabled = 0x0000'0400,
    extended_speeds = 0x0000'4000,
    mask2 = 0x0000'8000,
    device_management = 0x0008'0000,
    capability_notices = 0x0040'0000,
    client_reregister = 0x0200'0000,
    multicast_fdb_top = 0x4000'0000,
    hierarchy_info = 0x8000'0000,
};

enum class Capability2 : std::uint16_t {
    port_info_extended = 0x0002,
    width_2x = 0x0010,
    hdr = 0x0020,
    ndr = 0x0400,
    extended_speeds2 = 0x0800,
    xdr = 0x1000,
};

// A switch states these on port 0, for all of its ports.
struct Capabilities {
    std::uint32_t mask = 0;
    std::uint16_t mask2 = 0;

    constexpr bool has(Capability bit) const { return (mask & static_cast<std::uint32_t>(bit)) != 0; }
    constexpr bool has(Capability2 bit) const {
        return has(Capability::mask2) && (mask2 & static_cast<std::uint16_t>(bit)) != 0;
    }
    bool operator==(const Capabilities&) const = default;
};

struct PortInfo {
    static constexpr AttributeId id = AttributeId::port_info;
    // In the modifier: the manager knows extended speeds. Older agents take it for part of the port number.
    static constexpr std::uint32_t knows_extended_speeds = 1U << 31;

    std::uint64_t m_key = 0;
    std::uint64_t subnet_prefix = 0;  // GidPrefix
    Lid lid;
    Lid sm_lid;  // MasterSMLID
    Capabilities capabilities;
    std::uint16_t diagnostic_code = 0;
    std::uint16_t m_key_lease_seconds = 0;
    PortNumber arrival_port;  // LocalPortNum: the port by which the request came in
    std::uint8_t widths_enabled = 0;
    std::uint8_t widths_supported = 0;
    std::uint8_t width_active = 0;
    std::uint8_t speeds_supported = 0;
    PortState state{};
    PhysicalState physical_state{};
    PhysicalState link_down_default{};
    std::uint8_t m_key_protection = 0;  // M_KeyProtectBits
    std::uint8_t lmc = 0;
    std::uint8_t speed_active = 0;
    std::uint8_t speeds_enabled = 0;
    Mtu neighbor_mtu{};
    std::uint8_t sm_service_level = 0;  // MasterSMSL
    DataLanes lanes_supported{};        // VLCap
    std::uint8_t init_type = 0;
    std::uint8_t high_priority_limit = 0;        // VLHighLimit
    std::uint8_t high_arbitration_capacity = 0;  // VLArbitrationHighCap
    std::uint8_t low_arbitration_capacity = 0;   // VLArbitrationLowCap
    std::uint8_t init_type_reply = 0;
    Mtu mtu_supported{};           // MTUCap
    std::uint8_t stall_count = 0;  // VLStallCount
    std::uint8_t hoq_life = 0;
    DataLanes lanes_operational{};  // OperationalVLs
    bool enforce_inbound = false;   // PartitionEnforcementInbound
    bool enforce_outbound = false;  // PartitionEnforcementOutbound
    bool filter_raw_inbound = false;
    bool filter_raw_outbound = false;
    std::uint16_t m_key_violations = 0;
    std::uint16_t pkey_violations = 0;
    std::uint16_t qkey_violations = 0;
    std::uint8_t guid_capacity = 0;
    bool client_reregister = false;  // ClientReregister
    std::uint8_t multicast_pkey_trap_suppression = 0;
    std::uint8_t subnet_timeout = 0;
    std::uint8_t response_time = 0;
    std::uint8_t physical_error_threshold = 0;
    std::uint8_t overrun_error_threshold = 0;
    std::uint16_t max_credit_hint = 0;
    std::uint8_t extended2_speed_active = 0;
    std::uint8_t extended2_speeds_supported = 0;
    std::uint8_t extended2_speeds_enabled = 0;
    std::uint32_t round_trip_latency = 0;
    std::uint8_t extended_speed_active = 0;
    std::uint8_t extended_speeds_supported = 0;
    std::uint8_t extended_speeds_enabled = 0;

    bool operator==(const PortInfo&) const = default;
};

// A Set writes every field. This turns what a Get returned into a Set that changes nothing: a port refuses
// its own states echoed back. The enabled widths and speeds are echoed, as OpenSM does.
PortInfo as_unchanged(PortInfo read);

// MlnxExtPortInfo, which alone tells FDR10 from QDR.
struct MellanoxPortInfo {
    static constexpr AttributeId id = AttributeId::mellanox_port_info;
    static constexpr std::uint32_t vendor = 0x0002c9;

    bool fdr10_supported = false;
    bool fdr10_enabled = false;
    bool fdr10_active = false;
    bool has_sharp_on = false;
};

}  // namespace weft::wire
