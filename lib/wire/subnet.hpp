// The attributes of subnet management (IBA 14.2.5), apart from PortInfo and Notice.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/ids.hpp"
#include "wire/mad.hpp"

namespace weft::wire {

enum class NodeType : std::uint8_t { host = 1, switch_node = 2, router = 3 };

std::string_view to_string(NodeType type);  // "host", "switch", "router"

struct NodeDescription {
    static constexpr AttributeId id = AttributeId::node_description;

    std::array<char, 64> bytes{};  // whatever the node's owner put there, and not always terminated

    static NodeDescription of(std::string_view text);
    std::string text() const;  // trimmed and printable
    bool operator==(const NodeDescription&) const = default;
};

struct NodeInfo {
    static constexpr AttributeId id = AttributeId::node_info;

    std::uint8_t base_version = 1;
    std::uint8_t class_version = 1;
    NodeType type{};
    std::uint8_t port_count = 0;
    Guid system_guid;
    Guid node_guid;
    Guid port_guid;
    std::uint16_t pkey_capacity = 0;  // of an end port
    std::uint16_t device_id = 0;
    std::uint32_t revision = 0;
    PortNumber arrival_port;
    std::uint32_t vendor_id = 0;

    bool operator==(const NodeInfo&) const = default;
};

struct SwitchInfo {
    static constexpr AttributeId id = AttributeId::switch_info;

    std::uint16_t linear_fdb_cap = 0;
    std::uint16_t random_capacity = 0;
    std::uint16_t multicast_fdb_cap = 0;
    Lid linear_fdb_top;
    PortNumber default_port;
    PortNumber default_multicast_primary_port;
    PortNumber default_multicast_other_port;
    std::uint8_t packet_life = 0;
    bool port_state_change = false;  // a Set of 1 clears it
    std::uint8_t optimized_sl_to_vl = 0;
    std::uint16_t lids_per_port = 0;
    std::uint16_t pkey_capacity = 0;  // of each external port; 0 if the switch cannot enforce partitions
    bool can_enforce_inbound = false;
    bool can_enforce_outbound = false;
    bool can_filter_raw_inbound = false;
    bool can_filter_raw_outbound = false;
    bool enhanced_port0 = false;
    Lid multicast_fdb_top;

    bool operator==(const SwitchInfo&) const = default;
};

struct PKeyBlock {
    static constexpr AttributeId id = AttributeId::pkey_table;
    static constexpr std::size_t size = 32;

    std::array<PKey, size> entries{};

    // The port counts only on a switch.
    static constexpr std::uint32_t modifier(PortNumber port, std::size_t block) {
        return static_cast<std::uint32_t>(std::size_t{port.value()} << 16 | block);
    }
    bool operator==(const PKeyBlock&) const = default;
};

constexpr PortNumber no_route{255};

struct LftBlock {
    static constexpr AttributeId id = AttributeId::linear_forwarding_table;
    static constexpr std::size_t size = 64;

    std::array<PortNumber, size> entries{};

    bool operator==(const LftBlock&) const = default;
};

// MulticastForwardingTable: for each of 32 MLIDs, a mask of sixteen ports.
struct MftBlock {
    static constexpr AttributeId id = AttributeId::multicast_forwarding_table;
    static constexpr std::size_t size = 32;
    static constexpr std::size_t ports_per_position = 16;

    std::array<std::uint16_t, size> masks{};

    static constexpr std::uint32_t modifier(std::size_t block, std::size_t position) {
        return static_cast<std::uint32_t>(position << 28 | block);
    }
    bool operator==(const MftBlock&) const = default;
};

// GUIDInfo. The first entry of block 0 is the port's own GUID, and cannot be set.
struct GuidBlock {
    static constexpr AttributeId id = AttributeId::guid_info;
    static constexpr std::size_t size = 8;

    std::array<Guid, size> entries{};

    bool operator==(const GuidBlock&) const = default;
};

enum class SmState : std::uint8_t { not_active, discovering, standby, master };

// The modifier of a Set(SMInfo).
enum class SmControl : std::uint8_t { handover = 1, acknowledge, disable, standby, discover };

struct SmInfo {
    static constexpr AttributeId id = AttributeId::sm_info;

    Guid guid;
    std::uint64_t key = 0;
    std::uint32_t activity = 0;
    std::uint8_t priority = 0;
    SmState state{};
};

}  // namespace weft::wire
