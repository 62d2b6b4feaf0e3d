// From opensm.conf to the settings and secrets that the daemon reads.
#include "unit/migration/installed_opensm.hpp"

namespace weft::migration {
namespace {

class Options : public InstalledOpenSm {
protected:
    Translation translated(std::string_view conf) const {
        write_conf(conf);
        return import().value().translation;
    }
    Result<Import> reading(std::string_view conf) const {
        write_conf(conf);
        return read();
    }
};

auto IsLeftOut(std::string_view option, std::string_view advice) {
    return testing::AllOf(Field(&LeftOut::option, option), Field(&LeftOut::advice, HasSubstr(advice)));
}

TEST_F(Options, DefaultsInAnySpellingSetNothingAndLeaveNothingOut) {
    const Translation result = translated(
        "sm_key 1\nsweep_interval 0xa\nsubnet_timeout 022\nqos FALSE\nrouting_engine (null)\ncc_cct (null)\n"
        "torus_config /etc/rdma/torus-2QoS.conf\npartition_config_file /etc/rdma/partitions.conf\n"
        "cc_ca_cong_setting_ccti_timer 0 0\ncc_sw_cong_setting_victim_mask 0x0000\n");
    EXPECT_THAT(result.settings, IsEmpty());
    EXPECT_THAT(result.left_out, IsEmpty());
    EXPECT_EQ(settings(), config::Settings{});
}

TEST_F(Options, EachCounterpartGetsItsValue) {
    const Translation result = translated(
        "guid 0x2c90300000021\nsubnet_prefix 0xfec0000000000001\nlmc 2\nsm_priority 13\nsweep_interval 30\n"
        "max_wire_smps 8\nmax_wire_smps_per_device 4\ntransaction_timeout 500\ntransaction_retries 5\n"
        "sminfo_polling_timeout 5000\npolling_retry_number 3\nperfmgr TRUE\nperfmgr_sweep_time_s 60\n"
        "max_rate_enum 16\nallowed_sm_guids 0x21,0x11\n");
    config::Settings wanted;
    wanted.port.device = "0x0002c90300000021";
    wanted.sm = {.priority = 13,
                 .subnet_prefix = 0xfec0000000000001,
                 .lmc = 2,
                 .poll_interval = 30s,
                 .smp_window = 8,
                 .smp_window_per_switch = 4,
                 .smp_timeout = 500ms,
                 .smp_retries = 5,
                 .managers = {Guid{0x11}, Guid{0x21}},
                 .foreign_master_timeout = 15s};
    wanted.counters.interval = 1min;
    wanted.sa.max_rate = BitRate::gigabits(100);
    EXPECT_EQ(settings(), wanted);
    EXPECT_THAT(result.left_out, IsEmpty());
}

TEST_F(Options, TheOriginalRatesEndAt300Gigabits) {
    translated("use_original_extended_sa_rates_only TRUE\n");
    EXPECT_EQ(settings().sa.max_rate, BitRate::gigabits(300));
}

TEST_F(Options, WhatHasNoCounterpartIsListedInTheOrderOfTheFile) {
    write_conf(
        "routing_engine ftree\nlmc 1\nsweep_interval 0\nsm_priority <%= @priority %>\nar_mode 3\nqos_sl2vl "
        "0,1\n");
    const Import result = import().value();
    EXPECT_THAT(
        result.translation.left_out,
        ElementsAre(IsLeftOut("routing_engine", "routes any topology"),
                    IsLeftOut("sweep_interval", "sm.poll_interval: \"0s\" is not a duration"),
                    IsLeftOut("sm_priority", "placeholder"), IsLeftOut("qos_sl2vl", "unless qos is TRUE")));
    EXPECT_THAT(result.unknown_options, ElementsAre("ar_mode"));
}

TEST_F(Options, CongestionControlKeepsOpenSmsValuesWhereWeftsDefaultsDiffer) {
    const Translation result = translated(
        "congestion_control TRUE\ncc_sw_cong_setting_control_map 0x1d\ncc_sw_cong_setting_victim_mask "
        "0x10000001e\n"
        "cc_sw_cong_setting_credit_mask 0x2\ncc_sw_cong_setting_threshold 0x0a\n"
        "cc_sw_cong_setting_credit_starvation_return_delay 1:20\ncc_ca_cong_setting_port_control 1\n"
        "cc_ca_cong_setting_control_map 0x3\ncc_ca_cong_setting_ccti_timer 0 75\n"
        "cc_ca_cong_setting_ccti_timer 1 90\ncc_cct 0:0,0:8,1:8\n");
    const config::CongestionSettings congestion = settings().congestion;
    EXPECT_TRUE(congestion.enabled);
    EXPECT_EQ(show_switch_ports(congestion.victim_ports), "1-4, 32");
    EXPECT_EQ(congestion.threshold, 10);
    EXPECT_EQ(congestion.marking_rate, 0);
    EXPECT_EQ(config::show_delay(congestion.starvation_delay), "1:20");
    EXPECT_EQ(congestion.throttle, config::Throttle::service_level);
    EXPECT_EQ(congestion.service_levels, 0x3);
    EXPECT_EQ(congestion.ccti_timer, (config::PerServiceLevel{75, 90}));
    EXPECT_EQ(config::show_delay_table(congestion.table), "0:0, 0:8, 1:8");
    EXPECT_THAT(result.left_out, ElementsAre(IsLeftOut("cc_sw_cong_setting_credit_mask", "no effect")));
}

TEST_F(Options, KeysGoToTheSecretsAndNoMessageHoldsOne) {
    const Translation result = translated("sm_key 0x5ec2e7\nsa_key 0\ncc_key 77\nm_key 0x5ec2e7\n");
    EXPECT_EQ(secrets(), (config::Secrets{.sm_key = 0x5ec2e7, .cc_key = 77}));
    EXPECT_THAT(result.left_out,
                ElementsAre(IsLeftOut("sa_key", "no key of 0"), IsLeftOut("m_key", "its own")));
    EXPECT_THAT(result.left_out, testing::Each(Field(&LeftOut::value, std::nullopt)));

    for (const char* slip : {"sm_key 0x5ec2e7z", "sm_key=0x5ec2e7", "m_key: 0x5ec2e7"})
        EXPECT_THAT(reading(slip).error().message, Not(HasSubstr("5ec2e7")));
}

TEST_F(Options, AFileIsTakenAsPeopleSaveIt) {
    const Translation result = translated(
        "\xef\xbb\xbf[root@sm1 ~]$ cat opensm.conf\r\n-----\r\nOpenSM 3.3.23\r\n  sm_priority\t3 \r\n"
        "subnet_prefix \"0XFEC0000000000000\" # ours\r\nsm_priority 010");
    EXPECT_EQ(settings().sm.priority, 8);
    EXPECT_EQ(settings().sm.subnet_prefix, 0xfec0000000000000);
    EXPECT_THAT(result.notes, Contains("lines that hold no option were skipped: 1, 2 and 3"));
}

TEST_F(Options, LetterCaseCountsAsItDoesForOpenSmAndANoteSaysSo) {
    const Translation result = translated("congestion_control true\nLMC 2\nqos false\n");
    EXPECT_EQ(settings(), config::Settings{});
    EXPECT_THAT(result.notes, ElementsAre(HasSubstr("line 1: OpenSM takes only TRUE for true"),
                                          HasSubstr("line 2: OpenSM knows lmc only in lower case"),
                                          HasSubstr("no partitions.conf")));
}

TEST_F(Options, AnEmptyFileIsGoodButMayBeAFailedCopy) {
    write_lids("");
    EXPECT_THAT(translated("").notes, testing::IsSupersetOf({HasSubstr("opensm.conf sets nothing"),
                                                             HasSubstr("guid2lid is empty")}));
}

TEST_F(Options, AnErrorHasItsPlaceAndItsCause) {
    const std::vector<std::pair<std::string, std::string>> mistakes{
        {"lmc 0\nsm_priority high", "opensm.conf:2:13: sm_priority: \"high\" is not a number"},
        {"\nsm_priority 16", "opensm.conf:2:1: sm_priority: 16 is not from 0 to 15"},
        {"lmc", "lmc: \"\" is not a number"},
        {"lmc=2", "opensm.conf:1:1: lmc must be followed by a blank"},
        {"qos maybe", "is not TRUE or FALSE"},
        {"cc_sw_cong_setting_victim_mask 0xfg", "is not a mask"},
        {"cc_ca_cong_setting_ccti_min 16 1", "is not a service level and a number"},
        {"partition_config_file {{ path }}", "fill in the template"},
        {"qos TRUE\nqos_vlarb_low 0-64", "opensm.conf:2:1: qos_vlarb_low: \"0-64\" is not LANE:WEIGHT"},
        {"Default=0x7fff : ALL=full;", "no line holds one of OpenSM's options"}};
    for (const auto& [conf, cause] : mistakes)
        EXPECT_THAT(reading(conf), FailsWith(ErrorCode::invalid_argument, cause));
    EXPECT_THAT(reading(std::string(most_conf_bytes + 1, '#')),
                FailsWith(ErrorCode::limit_exceeded, "1024 KiB"));
}

TEST_F(Options, AFileThatOpenSmRunsWithoutIsNamedAndNotNeeded) {
    EXPECT_THAT(
        translated("sm_priority 15\npartition_config_file /nowhere/p.conf").notes,
        Contains("there is no /nowhere/p.conf here; if OpenSM has one, import again with --partitions"));
    EXPECT_EQ(settings().sm.priority, 15);
}

TEST_F(Options, BothAndServiceLevelsCountOnlyWhereOpenSmHonoursThem) {
    write_partitions("red=0x10, sl=2 : 0x21=both;\n");
    const auto red = [&] { return policy().partitions.back(); };
    EXPECT_THAT(translated("qos FALSE").notes, ElementsAre(HasSubstr("`both` is imported as `full` in red"),
                                                           HasSubstr("service level 0 is imported for red")));
    EXPECT_EQ(red().members.front().membership, config::Membership::full);
    EXPECT_EQ(red().service_level, 0);

    destination.force = true;
    EXPECT_THAT(translated("qos TRUE\nallow_both_pkeys TRUE\n").notes, ElementsAre(HasSubstr("lane tables")));
    EXPECT_EQ(red().members.front().membership, config::Membership::both);
    EXPECT_EQ(red().service_level, 2);
}

TEST_F(Options, ASecondDefinitionWithoutAServiceLevelPutsThePathsOnZero) {
    write_partitions("red=0x10, ipoib, sl=3 : 0x21=full;\nred=0x10 : 0x31=full;\n");
    EXPECT_THAT(translated("qos TRUE").notes,
                Contains(HasSubstr("red is defined with several service levels")));
    EXPECT_EQ(policy().partitions.back().service_level, 0);
}

}  // namespace
}  // namespace weft::migration
