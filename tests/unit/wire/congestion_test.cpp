// The entries of logs and tables are held against ibccquery, in tests/interop.
#include "wire/congestion.hpp"

#include "second_opinion.hpp"

namespace weft::wire {
namespace {

TEST(CongestionKeyInfo, AgreesWithLibibmad) {
    test::expect_agreement<CongestionKeyInfo>([](const CongestionKeyInfo& info) {
        return test::FieldValues{{IB_CC_CONGESTION_KEY_INFO_CC_KEY_F, info.key},
                                 {IB_CC_CONGESTION_KEY_INFO_CC_KEY_PROTECT_BIT_F, info.is_protected},
                                 {IB_CC_CONGESTION_KEY_INFO_CC_KEY_LEASE_PERIOD_F, info.lease_seconds},
                                 {IB_CC_CONGESTION_KEY_INFO_CC_KEY_VIOLATIONS_F, info.violations}};
    });
}

TEST(SwitchCongestionSetting, AgreesWithLibibmad) {
    test::expect_agreement<SwitchCongestionSetting>([](const SwitchCongestionSetting& setting) {
        const InjectionDelay& delay = setting.starvation_delay;
        return test::FieldValues{
            {IB_CC_SWITCH_CONGESTION_SETTING_CONTROL_MAP_F, setting.control_map},
            {IB_CC_SWITCH_CONGESTION_SETTING_THRESHOLD_F, setting.threshold},
            {IB_CC_SWITCH_CONGESTION_SETTING_PACKET_SIZE_F, setting.packet_size},
            {IB_CC_SWITCH_CONGESTION_SETTING_CS_THRESHOLD_F, setting.starvation_threshold},
            {IB_CC_SWITCH_CONGESTION_SETTING_CS_RETURN_DELAY_F, delay.shift << 14 | delay.multiplier},
            {IB_CC_SWITCH_CONGESTION_SETTING_MARKING_RATE_F, setting.marking_rate}};
    });
}

TEST(CongestionLogs, AgreeWithLibibmad) {
    test::expect_agreement<SwitchCongestionLog>([](const SwitchCongestionLog& log) {
        return test::FieldValues{{IB_CC_CONGESTION_LOG_LOGTYPE_F, log.type},
                                 {IB_CC_CONGESTION_LOG_CONGESTION_FLAGS_F, log.flags},
                                 {IB_CC_CONGESTION_LOG_SWITCH_LOG_EVENTS_COUNTER_F, log.events},
                                 {IB_CC_CONGESTION_LOG_SWITCH_CURRENT_TIME_STAMP_F, log.time}};
    });
    test::expect_agreement<HostCongestionLog>([](const HostCongestionLog& log) {
        return test::FieldValues{
            {IB_CC_CONGESTION_LOG_CA_THRESHOLD_EVENT_COUNTER_F, log.events},
            {IB_CC_CONGESTION_LOG_CA_THRESHOLD_CONGESTION_EVENT_MAP_F, log.service_levels},
            {IB_CC_CONGESTION_LOG_CA_CURRENT_TIMESTAMP_F, log.time}};
    });
}

TEST(SwitchCongestionSetting, HasPortZeroInTheLastBitOfAMask) {
    Mad mad;
    mad.set_payload(SwitchCongestionSetting{.victim_ports = PortMask{1}.set(255)});
    EXPECT_EQ(mad.bytes[64 + 4], 0x80);
    EXPECT_EQ(mad.bytes[64 + 35], 0x01);
}

}  // namespace
}  // namespace weft::wire
