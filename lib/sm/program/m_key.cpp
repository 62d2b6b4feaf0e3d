#include "sm/program/m_key.hpp"

namespace weft::sm {

MKey MKey::of(const wire::PortInfo& info) {
    return info.m_key == 0 ? MKey{} : MKey{info.m_key, info.m_key_protection, info.m_key_lease_seconds};
}

void MKey::put_in(wire::PortInfo& info) const {
    info.m_key = value;
    info.m_key_protection = level;
    if (value != 0) info.m_key_lease_seconds = lease_seconds;
}

}  // namespace weft::sm
