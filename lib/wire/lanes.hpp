// The tables that put traffic on virtual lanes and share a link among them (IBA 14.2.5.8 and 14.2.5.9).
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "base/ids.hpp"
#include "wire/mad.hpp"

namespace weft::wire {

using Lane = Id<struct LaneTag, std::uint8_t>;

constexpr std::size_t service_level_count = 16;
constexpr std::size_t most_data_lanes = 15;  // lane 15 is for SMPs, and drops whatever is mapped to it

// SLtoVLMappingTable. A switch has one for each pair of ports, and any other port has one, with modifier 0.
struct Sl2VlTable {
    static constexpr AttributeId id = AttributeId::sl_to_vl_table;
    // In the modifier of a Set, if the switch takes_lane_map_wildcards.
    static constexpr std::uint32_t all_outputs = 1U << 16;
    static constexpr std::uint32_t all_inputs = 1U << 17;

    std::array<Lane, service_level_count> lanes{};  // by service level

    static constexpr std::uint32_t modifier(PortNumber input, PortNumber output) {
        return std::uint32_t{input.value()} << 8 | output.value();
    }
    bool operator==(const Sl2VlTable&) const = default;
};

// Of SwitchInfo's OptimizedSLtoVLMappingProgramming.
constexpr bool takes_lane_map_wildcards(std::uint8_t optimized_sl_to_vl) {
    return (optimized_sl_to_vl & 1U) != 0;
}

// A lane's turn on the link. It may start packets until it has used its weight.
struct VlArbEntry {
    Lane lane;
    std::uint8_t weight = 0;  // in credits of 64 bytes; an entry with 0 is passed over

    bool operator==(const VlArbEntry&) const = default;
};

// One half of the VLArbitrationTable of either priority.
struct VlArbBlock {
    static constexpr AttributeId id = AttributeId::vl_arbitration_table;
    static constexpr std::size_t size = 32;
    enum class Part : std::uint8_t { low_first = 1, low_second, high_first, high_second };

    std::array<VlArbEntry, size> entries{};

    // The port counts only on a switch.
    static constexpr std::uint32_t modifier(PortNumber port, Part part) {
        return static_cast<std::uint32_t>(part) << 16 | port.value();
    }
    bool operator==(const VlArbBlock&) const = default;
};

struct PortInfo;

// How many entries a port has in that block. One that supports only one lane has none.
std::size_t capacity_of(const PortInfo& info, VlArbBlock::Part part);

}  // namespace weft::wire
