#include "wire/subnet.hpp"

#include "second_opinion.hpp"

namespace weft::wire {
namespace {

TEST(NodeInfo, AgreesWithLibibmad) {
    test::expect_agreement<NodeInfo>([](const NodeInfo& info) {
        return test::FieldValues{
            {IB_NODE_BASE_VERS_F, info.base_version},
            {IB_NODE_CLASS_VERS_F, info.class_version},
            {IB_NODE_TYPE_F, info.type},
            {IB_NODE_NPORTS_F, info.port_count},
            {IB_NODE_SYSTEM_GUID_F, info.system_guid},
            {IB_NODE_GUID_F, info.node_guid},
            {IB_NODE_PORT_GUID_F, info.port_guid},
            {IB_NODE_PARTITION_CAP_F, info.pkey_capacity},
            {IB_NODE_DEVID_F, info.device_id},
            {IB_NODE_REVISION_F, info.revision},
            {IB_NODE_LOCAL_PORT_F, info.arrival_port},
            {IB_NODE_VENDORID_F, info.vendor_id},
        };
    });
}

TEST(SwitchInfo, AgreesWithLibibmad) {
    test::expect_agreement<SwitchInfo>([](const SwitchInfo& info) {
        return test::FieldValues{
            {IB_SW_LINEAR_FDB_CAP_F, info.linear_fdb_cap},
            {IB_SW_RANDOM_FDB_CAP_F, info.random_capacity},
            {IB_SW_MCAST_FDB_CAP_F, info.multicast_fdb_cap},
            {IB_SW_LINEAR_FDB_TOP_F, info.linear_fdb_top},
            {IB_SW_DEF_PORT_F, info.default_port},
            {IB_SW_DEF_MCAST_PRIM_F, info.default_multicast_primary_port},
            {IB_SW_DEF_MCAST_NOT_PRIM_F, info.default_multicast_other_port},
            {IB_SW_LIFE_TIME_F, info.packet_life},
            {IB_SW_STATE_CHANGE_F, info.port_state_change},
            {IB_SW_OPT_SLTOVL_MAPPING_F, info.optimized_sl_to_vl},
            {IB_SW_LIDS_PER_PORT_F, info.lids_per_port},
            {IB_SW_PARTITION_ENFORCE_CAP_F, info.pkey_capacity},
            {IB_SW_PARTITION_ENF_INB_F, info.can_enforce_inbound},
            {IB_SW_PARTITION_ENF_OUTB_F, info.can_enforce_outbound},
            {IB_SW_FILTER_RAW_INB_F, info.can_filter_raw_inbound},
            {IB_SW_FILTER_RAW_OUTB_F, info.can_filter_raw_outbound},
            {IB_SW_ENHANCED_PORT0_F, info.enhanced_port0},
            {IB_SW_MCAST_FDB_TOP_F, info.multicast_fdb_top},
        };
    });
}

TEST(SmInfo, AgreesWithLibibmad) {
    test::expect_agreement<SmInfo>([](const SmInfo& info) {
        return test::FieldValues{
            {IB_SMINFO_GUID_F, info.guid},    {IB_SMINFO_KEY_F, info.key},
            {IB_SMINFO_ACT_F, info.activity}, {IB_SMINFO_PRIO_F, info.priority},
            {IB_SMINFO_STATE_F, info.state},
        };
    });
}

TEST(PKeyBlock, HoldsBigEndianKeysBackToBack) {
    Mad mad;
    mad.bytes[64] = 0x80;
    mad.bytes[65] = 0x10;
    mad.bytes[127] = 0x22;
    const auto block = mad.payload<PKeyBlock>();
    EXPECT_EQ(block.entries.front(), PKey{0x8010});
    EXPECT_EQ(block.entries.back(), PKey{0x22});
    Mad again;
    again.set_payload(block);
    EXPECT_EQ(again, mad);
    EXPECT_EQ(PKeyBlock::modifier(PortNumber{7}, 2), 0x0007'0002);
}

TEST(LftBlock, HoldsOnePortForEachLid) {
    LftBlock block;
    block.entries.front() = no_route;
    block.entries.back() = PortNumber{9};
    Mad mad;
    mad.set_payload(block);
    EXPECT_EQ(mad.bytes[64], 255);
    EXPECT_EQ(mad.bytes[127], 9);
    EXPECT_EQ(mad.payload<LftBlock>().entries, block.entries);
}

TEST(NodeDescription, IsSafeTextWhateverItsOwnerPutThere) {
    const auto over_the_wire = [](std::string_view text) {
        Mad mad;
        mad.bytes.fill('!');
        mad.set_payload(NodeDescription::of(text));
        return mad.payload<NodeDescription>().text();
    };
    EXPECT_EQ(over_the_wire("gpu001 mlx5_0\n"), "gpu001 mlx5_0");
    EXPECT_EQ(over_the_wire(std::string(70, 'x')), std::string(64, 'x'));
    EXPECT_EQ(over_the_wire({"new\0old", 7}), "new");
    EXPECT_EQ(over_the_wire("\x1b[2J\xff"), R"(\x1b[2J\xff)");
}

}  // namespace
}  // namespace weft::wire
