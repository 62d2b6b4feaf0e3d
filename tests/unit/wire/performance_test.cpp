#include "wire/performance.hpp"

#include "second_opinion.hpp"

namespace weft::wire {
namespace {

using enum PortCounter;

TEST(PortCounters, AgreesWithLibibmad) {
    test::expect_agreement<PortCounters>([](const PortCounters& counters) {
        return test::FieldValues{
            {IB_PC_PORT_SELECT_F, counters.port},
            {IB_PC_COUNTER_SELECT_F, counters.select & 0xffffU},
            {IB_PC_COUNTER_SELECT2_F, counters.select >> 16},
            {IB_PC_ERR_SYM_F, counters[symbol_errors]},
            {IB_PC_LINK_RECOVERS_F, counters[link_error_recoveries]},
            {IB_PC_LINK_DOWNED_F, counters[link_downs]},
            {IB_PC_ERR_RCV_F, counters[rcv_errors]},
            {IB_PC_ERR_PHYSRCV_F, counters[rcv_remote_physical_errors]},
            {IB_PC_ERR_SWITCH_REL_F, counters[rcv_switch_relay_errors]},
            {IB_PC_XMT_DISCARDS_F, counters[xmit_discards]},
            {IB_PC_ERR_XMTCONSTR_F, counters[xmit_constraint_errors]},
            {IB_PC_ERR_RCVCONSTR_F, counters[rcv_constraint_errors]},
            {IB_PC_ERR_LOCALINTEG_F, counters[local_link_integrity_errors]},
            {IB_PC_ERR_EXCESS_OVR_F, counters[excessive_buffer_overruns]},
            {IB_PC_VL15_DROPPED_F, counters[vl15_dropped]},
            {IB_PC_XMT_BYTES_F, counters[xmit_words]},
            {IB_PC_RCV_BYTES_F, counters[rcv_words]},
            {IB_PC_XMT_PKTS_F, counters[xmit_packets]},
            {IB_PC_RCV_PKTS_F, counters[rcv_packets]},
            {IB_PC_XMT_WAIT_F, counters[xmit_wait]},
        };
    });
}

// libibmad has this field on VL15Dropped's bits by mistake. OpenSM's headers put it just before.
TEST(PortCounters, HoldQp1DroppedInBytes20And21) {
    Mad mad;
    mad.bytes[64 + 20] = 0x12;
    mad.bytes[64 + 21] = 0x34;
    EXPECT_EQ(mad.payload<PortCounters>()[qp1_dropped], 0x1234);
}

TEST(PortCountersExtended, AgreesWithLibibmad) {
    test::expect_agreement<PortCountersExtended>([](const PortCountersExtended& counters) {
        return test::FieldValues{
            {IB_PC_EXT_PORT_SELECT_F, counters.port},
            {IB_PC_EXT_COUNTER_SELECT_F, counters.select & 0xffffU},
            {IB_PC_EXT_ERR_SYM_F, counters[symbol_errors]},
            {IB_PC_EXT_LINK_RECOVERS_F, counters[link_error_recoveries]},
            {IB_PC_EXT_LINK_DOWNED_F, counters[link_downs]},
            {IB_PC_EXT_ERR_RCV_F, counters[rcv_errors]},
            {IB_PC_EXT_ERR_PHYSRCV_F, counters[rcv_remote_physical_errors]},
            {IB_PC_EXT_ERR_SWITCH_REL_F, counters[rcv_switch_relay_errors]},
            {IB_PC_EXT_XMT_DISCARDS_F, counters[xmit_discards]},
            {IB_PC_EXT_ERR_XMTCONSTR_F, counters[xmit_constraint_errors]},
            {IB_PC_EXT_ERR_RCVCONSTR_F, counters[rcv_constraint_errors]},
            {IB_PC_EXT_ERR_LOCALINTEG_F, counters[local_link_integrity_errors]},
            {IB_PC_EXT_ERR_EXCESS_OVR_F, counters[excessive_buffer_overruns]},
            {IB_PC_EXT_VL15_DROPPED_F, counters[vl15_dropped]},
            {IB_PC_EXT_XMT_BYTES_F, counters[xmit_words]},
            {IB_PC_EXT_RCV_BYTES_F, counters[rcv_words]},
            {IB_PC_EXT_XMT_PKTS_F, counters[xmit_packets]},
            {IB_PC_EXT_RCV_PKTS_F, counters[rcv_packets]},
            {IB_PC_EXT_XMT_WAIT_F, counters[xmit_wait]},
            {IB_PC_EXT_QP1_DROP_F, counters[qp1_dropped]},
            {IB_PC_EXT_XMT_UPKTS_F, counters[unicast_xmit_packets]},
            {IB_PC_EXT_RCV_UPKTS_F, counters[unicast_rcv_packets]},
            {IB_PC_EXT_XMT_MPKTS_F, counters[multicast_xmit_packets]},
            {IB_PC_EXT_RCV_MPKTS_F, counters[multicast_rcv_packets]},
        };
    });
}

TEST(PortCountersExtended, SelectsErrorCountersWhereLibibmadLooks) {
    Mad mad;
    mad.set_payload(PortCountersExtended{.select = 0x3fff'0000});
    EXPECT_EQ(mad_get_field(mad.bytes.data(), IB_PC_DATA_OFFS, IB_PC_EXT_COUNTER_SELECT2_F), 0x3fff);
}

TEST(ClassPortInfo, AgreesWithLibibmad) {
    test::expect_agreement<ClassPortInfo>([](const ClassPortInfo& info) {
        return test::FieldValues{
            {IB_CPI_BASEVER_F, info.base_version},
            {IB_CPI_CLASSVER_F, info.class_version},
            {IB_CPI_CAPMASK_F, info.capabilities},
            {IB_CPI_CAPMASK2_F, info.capabilities2},
            {IB_CPI_RESP_TIME_VALUE_F, info.response_time},
            {IB_CPI_REDIRECT_SL_F, info.redirect_service_level},
            {IB_CPI_REDIRECT_LID_F, info.redirect_lid},
            {IB_CPI_REDIRECT_PKEY_F, info.redirect_pkey},
            {IB_CPI_REDIRECT_QP_F, info.redirect_queue_pair},
            {IB_CPI_REDIRECT_QKEY_F, info.redirect_qkey},
            {IB_CPI_REDIRECT_TC_F, info.redirect_route.traffic_class},
            {IB_CPI_REDIRECT_FL_F, info.redirect_route.flow_label},
            {IB_CPI_TRAP_TC_F, info.traps.route.traffic_class},
            {IB_CPI_TRAP_SL_F, info.traps.service_level},
            {IB_CPI_TRAP_FL_F, info.traps.route.flow_label},
            {IB_CPI_TRAP_LID_F, info.traps.lid},
            {IB_CPI_TRAP_PKEY_F, info.traps.pkey},
            {IB_CPI_TRAP_HL_F, info.traps.hop_limit},
            {IB_CPI_TRAP_QP_F, info.traps.queue_pair},
            {IB_CPI_TRAP_QKEY_F, info.traps.qkey},
        };
    });
}

TEST(CounterField, EachHasASelectBitOfItsOwn) {
    const auto sum_of_masks = [](std::span<const CounterField> fields) {
        std::uint64_t sum = 0;
        for (const CounterField& field : fields) sum += field.select_mask();
        return sum;
    };
    EXPECT_EQ(sum_of_masks(PortCounters::fields()), 0x0003'ffff);
    EXPECT_EQ(sum_of_masks(PortCountersExtended::fields()), 0x3fff'00ff);
}

TEST(CounterField, CeilingIsWhatASaturatedCounterReads) {
    Mad mad;
    mad.bytes.fill(0xff);
    for (const CounterField& field : PortCounters::fields()) {
        EXPECT_EQ(mad.payload<PortCounters>()[field.counter], field.ceiling());
    }
    EXPECT_EQ(PortCountersExtended::fields().front().ceiling(), UINT64_MAX);
}

}  // namespace
}  // namespace weft::wire
