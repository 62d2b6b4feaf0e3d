#include "sm/m_key.hpp"

#include <algorithm>

namespace weft::sm {

MKey MKey::of(const wire::PortInfo& info) {
    return info.m_key == 0 ? MKey{} : MKey{info.m_key, info.m_key_protection, info.m_key_lease_seconds};
}

void MKey::put_in(wire::PortInfo& info) const {
    info.m_key = value;
    info.m_key_protection = level;
    if (value != 0) info.m_key_lease_seconds = lease_seconds;
}

// Ports keep their keys across upgrades, so this recipe is permanent.
std::uint64_t derive_m_key(const SecretKey& secret, Guid end_port, bool is_of_a_switch) {
    const std::string_view purpose = is_of_a_switch ? "M_Key of a switch" : "M_Key of a port";
    return std::max<std::uint64_t>(secret.derive_number(purpose, {end_port.value()}), 1);
}

}  // namespace weft::sm
