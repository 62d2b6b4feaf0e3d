// As much of NVIDIA's attributes as tells whether a feature is in use. The layouts are those of the public
// headers of its subnet manager, and none has been checked against a device.
#pragma once

#include <array>
#include <cstdint>

#include "wire/mad.hpp"

namespace weft::wire {

enum class VendorCapability : std::uint8_t {
    adaptive_routing = 1,
    adaptive_routing_revision1 = 2,
    extended_port_info = 9,
    virtualization = 15,
    aggregation_node = 18,
    plane_filter = 64,
};

// GeneralInfo's block of capabilities.
struct VendorCapabilities {
    static constexpr AttributeId id = AttributeId::general_info;
    static constexpr std::uint32_t modifier = 4;

    std::array<std::uint32_t, 4> words{};

    bool has(VendorCapability bit) const {
        return (words.at(static_cast<unsigned>(bit) / 32) >> static_cast<unsigned>(bit) % 32 & 1U) != 0;
    }
    void add(VendorCapability bit) {
        words.at(static_cast<unsigned>(bit) / 32) |= 1U << static_cast<unsigned>(bit) % 32;
    }
};

struct AdaptiveRoutingInfo {
    static constexpr AttributeId id = AttributeId::adaptive_routing_info;

    bool is_on = false;
    bool has_fast_recovery_on = false;
};

struct VirtualizationInfo {
    static constexpr AttributeId id = AttributeId::virtualization_info;

    std::uint16_t highest_index = 0;  // of the enabled virtual ports; 0 is the physical port itself
    bool is_on = false;
};

// The modifier is a port's number.
struct HierarchyInfo {
    static constexpr AttributeId id = AttributeId::hierarchy_info;
    static constexpr std::uint64_t switch_with_planes = 4;
    static constexpr std::uint64_t adapter_with_planes = 5;

    std::uint64_t template_id = 0;

    bool has_planes() const {
        return template_id == switch_with_planes || template_id == adapter_with_planes;
    }
};

}  // namespace weft::wire
