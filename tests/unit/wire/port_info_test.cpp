#include "wire/port_info.hpp"

#include "second_opinion.hpp"

namespace weft::wire {
namespace {

TEST(PortInfo, AgreesWithLibibmad) {
    test::expect_agreement<PortInfo>([](const PortInfo& info) {
        return test::FieldValues{
            {IB_PORT_MKEY_F, info.m_key},
            {IB_PORT_GID_PREFIX_F, info.subnet_prefix},
            {IB_PORT_LID_F, info.lid},
            {IB_PORT_SMLID_F, info.sm_lid},
            {IB_PORT_CAPMASK_F, info.capabilities.mask},
            {IB_PORT_DIAG_F, info.diagnostic_code},
            {IB_PORT_MKEY_LEASE_F, info.m_key_lease_seconds},
            {IB_PORT_LOCAL_PORT_F, info.arrival_port},
            {IB_PORT_LINK_WIDTH_ENABLED_F, info.widths_enabled},
            {IB_PORT_LINK_WIDTH_SUPPORTED_F, info.widths_supported},
            {IB_PORT_LINK_WIDTH_ACTIVE_F, info.width_active},
            {IB_PORT_LINK_SPEED_SUPPORTED_F, info.speeds_supported},
            {IB_PORT_STATE_F, info.state},
            {IB_PORT_PHYS_STATE_F, info.physical_state},
            {IB_PORT_LINK_DOWN_DEF_F, info.link_down_default},
            {IB_PORT_MKEY_PROT_BITS_F, info.m_key_protection},
            {IB_PORT_LMC_F, info.lmc},
            {IB_PORT_LINK_SPEED_ACTIVE_F, info.speed_active},
            {IB_PORT_LINK_SPEED_ENABLED_F, info.speeds_enabled},
            {IB_PORT_NEIGHBOR_MTU_F, info.neighbor_mtu},
            {IB_PORT_SMSL_F, info.sm_service_level},
            {IB_PORT_VL_CAP_F, info.lanes_supported},
            {IB_PORT_INIT_TYPE_F, info.init_type},
            {IB_PORT_VL_HIGH_LIMIT_F, info.high_priority_limit},
            {IB_PORT_VL_ARBITRATION_HIGH_CAP_F, info.high_arbitration_capacity},
            {IB_PORT_VL_ARBITRATION_LOW_CAP_F, info.low_arbitration_capacity},
            {IB_PORT_INIT_TYPE_REPLY_F, info.init_type_reply},
            {IB_PORT_MTU_CAP_F, info.mtu_supported},
            {IB_PORT_VL_STALL_COUNT_F, info.stall_count},
            {IB_PORT_HOQ_LIFE_F, info.hoq_life},
            {IB_PORT_OPER_VLS_F, info.lanes_operational},
            {IB_PORT_PART_EN_INB_F, info.enforce_inbound},
            {IB_PORT_PART_EN_OUTB_F, info.enforce_outbound},
            {IB_PORT_FILTER_RAW_INB_F, info.filter_raw_inbound},
            {IB_PORT_FILTER_RAW_OUTB_F, info.filter_raw_outbound},
            {IB_PORT_MKEY_VIOL_F, info.m_key_violations},
            {IB_PORT_PKEY_VIOL_F, info.pkey_violations},
            {IB_PORT_QKEY_VIOL_F, info.qkey_violations},
            {IB_PORT_GUID_CAP_F, info.guid_capacity},
            {IB_PORT_CLIENT_REREG_F, info.client_reregister},
            {IB_PORT_MCAST_PKEY_SUPR_ENAB_F, info.multicast_pkey_trap_suppression},
            {IB_PORT_SUBN_TIMEOUT_F, info.subnet_timeout},
            {IB_PORT_RESP_TIME_VAL_F, info.response_time},
            {IB_PORT_LOCAL_PHYS_ERR_F, info.physical_error_threshold},
            {IB_PORT_OVERRUN_ERR_F, info.overrun_error_threshold},
            {IB_PORT_MAX_CREDIT_HINT_F, info.max_credit_hint},
            {IB_PORT_LINK_ROUND_TRIP_F, info.round_trip_latency},
            {IB_PORT_CAPMASK2_F, info.capabilities.mask2},
            {IB_PORT_LINK_SPEED_EXT_ACTIVE_F, info.extended_speed_active},
            {IB_PORT_LINK_SPEED_EXT_SUPPORTED_F, info.extended_speeds_supported},
            {IB_PORT_LINK_SPEED_EXT_ENABLED_F, info.extended_speeds_enabled},
        };
    });
}

// Debian 12's libibmad predates these fields. Later ones place them at bits 449, 451 and 453.
TEST(PortInfo, XdrFieldsShareByte56) {
    const PortInfo info{.extended2_speed_active = 0b01,
                        .extended2_speeds_supported = 0b10,
                        .extended2_speeds_enabled = 0b101};
    Mad mad;
    mad.set_payload(info);
    EXPECT_EQ(mad.bytes[64 + 56], 0b0'01'10'101);
    EXPECT_EQ(mad.payload<PortInfo>(), info);
}

TEST(PortInfo, MellanoxsAgreesWithLibibmad) {
    Mad mad;
    const auto with = [&](MAD_FIELDS field) {
        mad = {};
        mad_set_field(mad.bytes.data(), IB_SMP_DATA_OFFS, field, 1);
        const auto info = mad.payload<MellanoxPortInfo>();
        return std::array{info.fdr10_supported, info.fdr10_enabled, info.fdr10_active};
    };
    EXPECT_EQ(with(IB_MLNX_EXT_PORT_LINK_SPEED_SUPPORTED_F), (std::array{true, false, false}));
    EXPECT_EQ(with(IB_MLNX_EXT_PORT_LINK_SPEED_ENABLED_F), (std::array{false, true, false}));
    EXPECT_EQ(with(IB_MLNX_EXT_PORT_LINK_SPEED_ACTIVE_F), (std::array{false, false, true}));
}

TEST(PortInfo, AnUnchangedSetAsksForNoStateAndKeepsTheRest) {
    PortInfo kept{.lid = Lid{7}, .neighbor_mtu = Mtu::bytes_4096, .enforce_inbound = true};
    kept.widths_enabled = kept.speeds_enabled = kept.extended_speeds_enabled = 1;
    PortInfo read = kept;
    read.state = PortState::active;
    read.physical_state = PhysicalState::link_up;
    read.link_down_default = PhysicalState::polling;
    read.client_reregister = true;
    EXPECT_EQ(as_unchanged(read), kept);
}

TEST(PortInfo, CodesHaveMeaningsAndUnknownOnesAreHarmless) {
    EXPECT_EQ(to_string(PortState{4}), "active");
    EXPECT_EQ(to_string(PortState{15}), "unknown");
    EXPECT_EQ(to_string(PhysicalState{5}), "link_up");
    EXPECT_EQ(to_string(PhysicalState{8}), "unknown");
    EXPECT_EQ(byte_count(Mtu{1}), 256);
    EXPECT_EQ(byte_count(Mtu{5}), 4096);
    EXPECT_EQ(byte_count(Mtu{6}), 0);
    EXPECT_EQ(lane_count(DataLanes{5}), 15);
    EXPECT_EQ(lane_count(DataLanes{6}), 0);
}

}  // namespace
}  // namespace weft::wire
