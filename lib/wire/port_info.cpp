#include "wire/port_info.hpp"

#include <array>

#include "wire/layout.hpp"

namespace weft::wire {
namespace {

template <class Code, class Meaning, std::size_t Count>
Meaning meaning_of(Code code, const std::array<Meaning, Count>& meanings) {
    const auto index = static_cast<std::size_t>(code);
    return meanings[index < Count ? index : 0];
}

}  // namespace

void layout(auto& field, PortInfo& info) {
    field(0, 64, info.m_key);
    field(64, 64, info.subnet_prefix);
    field(128, 16, info.lid);
    field(144, 16, info.sm_lid);
    field(160, 32, info.capabilities.mask);
    field(192, 16, info.diagnostic_code);
    field(208, 16, info.m_key_lease_seconds);
    field(224, 8, info.arrival_port);
    field(232, 8, info.widths_enabled);
    field(240, 8, info.widths_supported);
    field(248, 8, info.width_active);
    field(256, 4, info.speeds_supported);
    field(260, 4, info.state);
    field(264, 4, info.physical_state);
    field(268, 4, info.link_down_default);
    field(272, 2, info.m_key_protection);
    field(277, 3, info.lmc);
    field(280, 4, info.speed_active);
    field(284, 4, info.speeds_enabled);
    field(288, 4, info.neighbor_mtu);
    field(292, 4, info.sm_service_level);
    field(296, 4, info.lanes_supported);
    field(300, 4, info.init_type);
    field(304, 8, info.high_priority_limit);
    field(312, 8, info.high_arbitration_capacity);
    field(320, 8, info.low_arbitration_capacity);
    field(328, 4, info.init_type_reply);
    field(332, 4, info.mtu_supported);
    field(336, 3, info.stall_count);
    field(339, 5, info.hoq_life);
    field(344, 4, info.lanes_operational);
    field(348, 1, info.enforce_inbound);
    field(349, 1, info.enforce_outbound);
    field(350, 1, info.filter_raw_inbound);
    field(351, 1, info.filter_raw_outbound);
    field(352, 16, info.m_key_violations);
    field(368, 16, info.pkey_violations);
    field(384, 16, info.qkey_violations);
    field(400, 8, info.guid_capacity);
    field(408, 1, info.client_reregister);
    field(409, 2, info.multicast_pkey_trap_suppression);
    field(411, 5, info.subnet_timeout);
    field(419, 5, info.response_time);
    field(424, 4, info.physical_error_threshold);
    field(428, 4, info.overrun_error_threshold);
    field(432, 16, info.max_credit_hint);
    field(449, 2, info.extended2_speed_active);
    field(451, 2, info.extended2_speeds_supported);
    field(453, 3, info.extended2_speeds_enabled);
    field(456, 24, info.round_trip_latency);
    field(480, 16, info.capabilities.mask2);
    field(496, 4, info.extended_speed_active);
    field(500, 4, info.extended_speeds_supported);
    field(507, 5, info.extended_speeds_enabled);
}
template struct Codec<PortInfo>;

void layout(auto& field, MellanoxPortInfo& info) {
    field(1, 1, info.has_sharp_on);
    field(63, 1, info.fdr10_supported);
    field(95, 1, info.fdr10_enabled);
    field(127, 1, info.fdr10_active);
}
template struct Codec<MellanoxPortInfo>;

PortInfo as_unchanged(PortInfo read) {
    read.state = PortState::no_change;
    read.physical_state = PhysicalState::no_change;
    read.link_down_default = PhysicalState::no_change;
    read.client_reregister = false;
    return read;
}

std::string_view to_string(PortState state) {
    return meaning_of(state, std::to_array<std::string_view>(
                                 {"unknown", "down", "init", "armed", "active", "active_defer"}));
}

std::string_view to_string(PhysicalState state) {
    return meaning_of(state, std::to_array<std::string_view>({"unknown", "sleep", "polling", "disabled",
                                                              "training", "link_up", "recovery", "test"}));
}

unsigned byte_count(Mtu mtu) {
    return meaning_of(mtu, std::array{0U, 256U, 512U, 1024U, 2048U, 4096U});
}

unsigned lane_count(DataLanes code) {
    return meaning_of(code, std::array{0U, 1U, 2U, 4U, 8U, 15U});
}

}  // namespace weft::wire
