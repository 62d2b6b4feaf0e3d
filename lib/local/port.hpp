// A port of this machine. weftd fills it in through libibumad and weftctl through libibverbs, each as far as
// its library knows. Codes are kept as the driver gave them, so any of them may be one that has no name here.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/gid.hpp"
#include "wire/link_rate.hpp"

namespace weft::local {

using GidIndex = Id<struct GidIndexTag, std::uint16_t>;
using PKeyIndex = Id<struct PKeyIndexTag, std::uint16_t>;

enum class LinkLayer : std::uint8_t { unknown, infiniband, ethernet };

// From the least to the most recommended.
enum class GidType : std::uint8_t { unknown, roce_v1, roce_v2, infiniband };

struct GidEntry {
    GidIndex index;
    Gid gid;
    GidType type = GidType::unknown;
    std::string interface;  // the network interface whose address it is, if any

    bool is_ipv4() const { return gid.high == 0 && gid.low >> 32 == 0xffff; }
    bool operator==(const GidEntry&) const = default;
};

struct PKeyEntry {
    PKeyIndex index;
    PKey key;

    bool operator==(const PKeyEntry&) const = default;
};

struct Port {
    std::string device;
    PortNumber number;  // 0 on a switch
    Guid guid;          // zero on Ethernet
    LinkLayer link_layer = LinkLayer::unknown;
    wire::PortState state{};
    wire::PhysicalState physical_state{};
    wire::Capabilities capabilities;
    Lid lid;
    Lid sm_lid;
    wire::Mtu mtu{};
    wire::LinkRate rate;
    // Only the entries in use, by index. Either table may have gaps.
    std::vector<PKeyEntry> pkeys;
    std::vector<GidEntry> gids;

    std::string name() const;  // "mlx5_0 port 1"
    bool is_infiniband() const { return link_layer == LinkLayer::infiniband; }
    // Physically, which it is before any manager has run.
    bool is_up() const { return physical_state == wire::PhysicalState::link_up; }
    bool is_active() const {
        return state == wire::PortState::active || state == wire::PortState::active_defer;
    }
    // Not so on a virtual function, or on the general-services half of a split adapter.
    bool carries_smps() const { return is_infiniband() && !capabilities.has(wire::Capability::sm_disabled); }
    bool has_manager() const { return capabilities.has(wire::Capability::is_sm); }
};

void sort_by_name(std::vector<Port>& ports);

// From the codes of the kernel and libibverbs, where each speed has one bit.
wire::LinkRate rate_of_codes(std::uint8_t width, std::uint32_t speed);

// InfiniBand before RoCE v2 before RoCE v1, then IPv4 before IPv6, then the highest index.
std::optional<GidEntry> recommended_gid(std::span<const GidEntry> gids);

// The port's key of that partition: the full one, if it holds both.
std::optional<PKeyEntry> key_of_partition(const Port& port, PKey partition);

std::string_view to_string(LinkLayer layer);         // "InfiniBand"
std::string_view to_string(GidType type);            // "RoCE v2"
std::string_view state_name(wire::PortState state);  // "ActiveDefer"

}  // namespace weft::local
