// A port's M_Key, and how it is made.
#pragma once

#include <cstdint>

#include "base/ids.hpp"
#include "base/secret_key.hpp"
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

// Never 0. A host that is given a switch's GUID does not get that switch's key.
std::uint64_t derive_m_key(const SecretKey& secret, Guid end_port, bool is_of_a_switch);

}  // namespace weft::sm
