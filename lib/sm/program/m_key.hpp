// A port's M_Key.
#pragma once

#include <cstdint>

#include "wire/port_info.hpp"

namespace weft::sm {

// The level at which a port answers every Get, but shows its M_Key only to those who send it.
constexpr std::uint8_t hidden_m_key = 1;

// All zero for a port without a key, whatever its other two fields say.
struct MKey {
    std::uint64_t value = 0;
    std::uint8_t level = 0;
    std::uint16_t lease_seconds = 0;

    static MKey of(const wire::PortInfo& info);
    void put_in(wire::PortInfo& info) const;
    bool operator==(const MKey&) const = default;
};

}  // namespace weft::sm
