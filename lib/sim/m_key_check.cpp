#include "sim/m_key_check.hpp"

#include <algorithm>
#include <limits>

#include "wire/smp.hpp"

namespace weft::sim {
namespace {

wire::BadMKey details_of(const Delivery& smp) {
    const auto envelope = smp.packet.mad.payload<wire::SmpEnvelope>();
    wire::BadMKey details{.source = smp.packet.peer.lid,
                          .method = smp.header.method,
                          .attribute = smp.header.attribute,
                          .modifier = smp.header.modifier,
                          .m_key = envelope.m_key,
                          .is_directed = smp.header.mad_class == wire::MadClass::subnet_directed};
    if (!details.is_directed) return details;
    const std::size_t room = details.return_path.size();
    details.is_truncated = smp.header.hop_count >= room;
    details.hop_count = static_cast<std::uint8_t>(std::min<std::size_t>(smp.header.hop_count, room - 1));
    std::copy_n(envelope.return_path.begin(), room, details.return_path.begin());
    return details;
}

}  // namespace

bool MKeyCheck::admits(const Delivery& smp) {
    const PortIndex end_port = hardware_.end_port_of(smp.arrival);
    const wire::PortInfo& info = hardware_[end_port].info;
    if (info.m_key == 0 || info.m_key == smp.packet.mad.payload<wire::SmpEnvelope>().m_key) {
        running_leases_.erase(end_port);
        return true;
    }
    if (smp.header.method == wire::Method::get && info.m_key_protection < 2) return true;
    note_violation(end_port, smp);
    return false;
}

void MKeyCheck::note_violation(PortIndex end_port, const Delivery& smp) {
    wire::PortInfo& info = hardware_.edit(end_port).info;
    if (info.m_key_violations < std::numeric_limits<std::uint16_t>::max()) ++info.m_key_violations;
    if (info.m_key_lease_seconds > 0 && !running_leases_.contains(end_port)) {
        running_leases_[end_port] = loop_.after(std::chrono::seconds{info.m_key_lease_seconds},
                                                [this, end_port] { end_lease(end_port); });
    }
    traps_.raise_bad_m_key(end_port, details_of(smp));
}

// The key stays, but anyone may read it.
void MKeyCheck::end_lease(PortIndex end_port) {
    hardware_.edit(end_port).info.m_key_protection = 0;
    running_leases_.erase(end_port);
}

}  // namespace weft::sim
