#include "sm/program/port_settings.hpp"

namespace weft::sm {
namespace {

// The values that fabrics have run with under OpenSM for years. Times are exponents: 4.096 us * 2^n.
constexpr std::uint8_t subnet_timeout = 18;
constexpr std::uint8_t hoq_life_to_switch = 18;
constexpr std::uint8_t hoq_life_to_host = 16;  // shorter, so that a hung host does not back up the fabric
constexpr std::uint8_t vl_stall_count = 7;
constexpr std::uint8_t error_threshold = 8;

}  // namespace

PortSettings PortSettings::of(const wire::PortInfo& info) {
    return {.subnet_prefix = info.subnet_prefix,
            .lid = info.lid,
            .sm_lid = info.sm_lid,
            .lmc = info.lmc,
            .sm_service_level = info.sm_service_level,
            .mtu = info.neighbor_mtu,
            .data_lanes = info.lanes_operational,
            .high_priority_limit = info.high_priority_limit,
            .enforce_inbound = info.enforce_inbound,
            .enforce_outbound = info.enforce_outbound,
            .m_key = MKey::of(info)};
}

void PortSettings::put_in(wire::PortInfo& info) const {
    info.subnet_prefix = subnet_prefix;
    info.lid = lid;
    info.sm_lid = sm_lid;
    info.lmc = lmc;
    info.sm_service_level = sm_service_level;
    info.neighbor_mtu = mtu;
    info.lanes_operational = data_lanes;
    info.high_priority_limit = high_priority_limit;
    info.enforce_inbound = enforce_inbound;
    info.enforce_outbound = enforce_outbound;
    m_key.put_in(info);
}

void put_tuning_in(wire::PortInfo& info, PortKind kind) {
    using enum PortKind;
    info.link_down_default = wire::PhysicalState::polling;
    if (kind == switch_to_host || kind == switch_to_switch) {
        info.hoq_life = kind == switch_to_host ? hoq_life_to_host : hoq_life_to_switch;
        info.stall_count = vl_stall_count;
    } else {
        info.subnet_timeout = subnet_timeout;
    }
    if (kind == router) info.hoq_life = hoq_life_to_host;
    if (kind != base_port0) {
        info.physical_error_threshold = error_threshold;
        info.overrun_error_threshold = error_threshold;
    }
}

}  // namespace weft::sm
