// Congestion control, from weft.yaml to the flows that were marked.
#include "wire/congestion.hpp"

#include "simulation/host.hpp"

namespace weft::test {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;

class Congestion : public ::testing::Test {
protected:
    explicit Congestion(
        sim::Topology topology = sim::fat_tree({.leaves = 2, .spines = 1, .hosts_per_leaf = 3}))
        : rig{std::move(topology)} {}

    void write_settings(std::string_view more = "") const {
        rig.site.files().write("weft.yaml", fmt::format("congestion_control: {{enabled: true, {}}}", more));
    }
    void turn_on(std::string_view more = "") {
        write_settings(more);
        rig.bring_up();
    }
    std::uint64_t sent(std::optional<Method> method = {}) const {
        return rig.network.mads_sent({wire::MadClass::congestion_control, method});
    }
    sim::CongestionState& state_of(const std::string& node) {
        const sim::Hardware& hardware = rig.network.hardware();
        return rig.network.traffic().congestion()[hardware.end_port_of(hardware.port_named({node}))];
    }
    std::string ctl(const std::vector<std::string>& words) { return weftctl(rig, words); }
    // Two senders at the full rate of their links.
    void overload_gpu006() {
        for (const char* source : {"gpu004", "gpu005"})
            rig.network.traffic().add_flow({{source}, {"gpu006"}, sim::default_rate.data()});
    }

    Rig rig;
};

TEST_F(Congestion, WhileItIsOffNothingIsSentUnasked) {
    rig.bring_up();
    overload_gpu006();
    rig.network.reboot("gpu002");
    ASSERT_THAT(rig.site.reload(), Succeeds());
    rig.loop.run_for(20min);
    EXPECT_EQ(sent(), 0);
    EXPECT_THAT(ctl({"congestion"}), HasSubstr("congestion control is off"));
    EXPECT_THAT(ctl({"cc", "ss", "leaf01"}), ContainsRegex("threshold +0\n"));
    EXPECT_EQ(sent(), 1);
}

TEST_F(Congestion, AQuietFabricAndARestartWriteNothing) {
    turn_on("threshold: 7");
    EXPECT_EQ(state_of("spine01").switch_setting.threshold, 7);
    EXPECT_EQ(state_of("gpu006").table_limit, 127);
    rig.network.reset_mad_counts();
    rig.loop.run_for(30min);
    rig.site.crash();
    rig.bring_up();
    EXPECT_EQ(sent(Method::set), 0);
    EXPECT_THAT(rig.site.problems(), IsEmpty());
}

TEST_F(Congestion, AReloadWritesOnlyWhatChangedBeforeItReturns) {
    turn_on();
    rig.network.reset_mad_counts();
    write_settings("marking_rate: 5");
    ASSERT_THAT(rig.site.reload(), Succeeds());
    EXPECT_EQ(state_of("leaf02").switch_setting.marking_rate, 5);
    EXPECT_EQ(sent(Method::set), 3);
}

TEST_F(Congestion, DevicesThatArriveOrRebootLaterGetTheirSettings) {
    rig.network.unplug({"gpu003"});
    turn_on();
    EXPECT_FALSE(state_of("leaf01").switch_setting.victim_ports[3]);
    rig.network.plug({"gpu003"});
    for (const char* node : {"gpu002", "leaf02"}) rig.network.reboot(node);
    rig.settle();
    EXPECT_TRUE(state_of("leaf01").switch_setting.victim_ports[3]);
    EXPECT_EQ(state_of("leaf02").switch_setting.threshold, 15);
    for (const char* host : {"gpu002", "gpu003"}) EXPECT_EQ(state_of(host).table_limit, 127) << host;
}

TEST_F(Congestion, DriftInAHostsTableIsMended) {
    turn_on();
    state_of("gpu002").table[1].entries.back().multiplier = 1;
    rig.loop.run_for(11min);
    EXPECT_EQ(state_of("gpu002").table[1].entries.back().multiplier, 127);
}

TEST_F(Congestion, AReloadThatChangesNoneOfItTriesFailedDevicesAgainButDoesNotWait) {
    state_of("gpu002").key = {.key = 0x5ec2e7, .is_protected = true};
    turn_on();
    rig.loop.run_for(30min);
    const TimePoint began = rig.loop.now();
    ASSERT_THAT(rig.site.reload(), Succeeds());
    EXPECT_LT(rig.loop.now() - began, 100ms);

    state_of("gpu002").key = {};
    ASSERT_THAT(rig.site.reload(), Succeeds());
    rig.loop.run_for(10s);
    EXPECT_THAT(rig.site.problems(), IsEmpty());
}

TEST_F(Congestion, ItGetsThroughWhenMadsAreLost) {
    rig.network.set_loss({.requests = 0.15, .responses = 0.15});
    turn_on();
    rig.loop.run_for(2min);
    for (unsigned host = 1; host <= 6; ++host)
        EXPECT_EQ(state_of(fmt::format("gpu{:03}", host)).table[1].entries.back().multiplier, 127);
}

TEST_F(Congestion, AStandbyWritesNothing) {
    rig.bring_up();
    Site standby{rig.loop, rig.network, {"gpu004"}};
    standby.set("congestion_control.enabled=true");
    ASSERT_TRUE(standby.becomes(sm::Role::standby));
    rig.settle();
    EXPECT_EQ(sent(), 0);
    rig.site.crash();
    rig.settle();
    EXPECT_EQ(state_of("leaf01").switch_setting.threshold, 15);
}

TEST_F(Congestion, TheFlowsThatALinkMarkedAreNamedForAnHour) {
    turn_on();
    EXPECT_THAT(ctl({"congestion"}), HasSubstr("No marked flows"));
    const sim::FlowId bystander =
        rig.network.traffic().add_flow({{"gpu002"}, {"gpu003"}, sim::default_rate.data()});
    overload_gpu006();
    rig.loop.run_for(1min);
    EXPECT_THAT(ctl({"congestion"}),
                AllOf(ContainsRegex("leaf02:3 > gpu006"), ContainsRegex("gpu004[^\n]* gpu006[^\n]* QP "),
                      ContainsRegex("gpu005[^\n]* gpu006"), Not(HasSubstr("gpu002"))));
    EXPECT_THAT(ctl({"congestion", "leaf01"}), HasSubstr("No marked flows"));
    EXPECT_THAT(ctl({"cc", "CL", "leaf02"}), ContainsRegex("gpu004[^\n]*gpu006"));
    EXPECT_GT(rig.network.counter({"gpu006"}, wire::PortCounter::rcv_fecn_packets), 0);
    EXPECT_GT(rig.network.counter({"gpu004"}, wire::PortCounter::rcv_becn_packets), 0);

    rig.network.traffic().remove_flow(bystander);
    rig.network.unplug({"gpu005"});
    rig.loop.run_for(50min);
    EXPECT_THAT(ctl({"congestion", "gpu004"}), HasSubstr("gpu006"));
    rig.loop.run_for(11min);
    EXPECT_THAT(ctl({"congestion"}), HasSubstr("No marked flows"));
}

TEST_F(Congestion, ADeviceWithAKeyIsWrittenOnceTheSecretsHaveItAndDoesNotGiveItAway) {
    state_of("gpu002").key = {.key = 0x5ec2e7, .is_protected = true};
    turn_on();
    EXPECT_THAT(rig.site.problems(), ElementsAre(IsProblem("congestion_unconfirmed", "gpu002")));
    rig.site.write_secrets("cc_key: 0x5ec2e7");
    ASSERT_THAT(rig.site.reload(), Succeeds());
    EXPECT_THAT(rig.site.problems(), IsEmpty());
    EXPECT_EQ(state_of("gpu002").table_limit, 127);
    EXPECT_THAT(ctl({"cc", "CK", "gpu002"}), AllOf(HasSubstr("secrets.yaml"), Not(HasSubstr("5ec2e7"))));
}

TEST_F(Congestion, WhatCannotBeReadSaysWhy) {
    rig.bring_up();
    state_of("leaf01").switch_log.type = wire::CongestionLogType{7};
    EXPECT_THAT(ctl({"cc", "CL", "leaf01"}), HasSubstr("unknown type 7"));
    EXPECT_THAT(ctl({"cc", "CL", "gpu002"}), HasSubstr("No entries"));
    EXPECT_THAT(ctl({"cc", "SP", "gpu002"}), HasSubstr("is not a switch"));
    EXPECT_THAT(ctl({"cc", "SP", "leaf01", "300"}), HasSubstr("has no port 300"));
    EXPECT_THAT(ctl({"cc", "CI", "leaf01", "1"}), HasSubstr("takes no port number"));
    EXPECT_THAT(ctl({"cc", "CongestionLag", "leaf01"}), HasSubstr("CongestionLog"));
}

class CongestionOnMixedDevices : public Congestion {
protected:
    static sim::Topology mixed() {
        sim::Topology tree = sim::fat_tree();
        for (sim::NodeSpec& node : tree.nodes) {
            if (node.description.starts_with("gpu002")) node.model.has_congestion_agent = false;
            if (node.description.starts_with("gpu003")) node.model.congestion_table_blocks = 1;
            if (node.description == "leaf01") node.model.has_credit_starvation = false;
        }
        return tree;
    }
    CongestionOnMixedDevices() : Congestion{mixed()} {}
};

TEST_F(CongestionOnMixedDevices, OneWithNoAgentIsNamedAndAShortTableIsCut) {
    turn_on();
    EXPECT_THAT(rig.site.problems(), ElementsAre(IsProblem("congestion_unsupported", "gpu002")));
    EXPECT_THAT(ctl({"cc", "CS", "gpu002"}), HasSubstr("has no congestion control agent"));
    EXPECT_EQ(state_of("gpu003").table_limit, 63);
}

TEST_F(CongestionOnMixedDevices, EachIsAskedOnlyForWhatItCanDo) {
    turn_on("starvation_threshold: 3, ccti_min: 100");
    EXPECT_EQ(state_of("leaf01").switch_setting.threshold, 15);
    EXPECT_EQ(state_of("leaf02").switch_setting.starvation_threshold, 3);
    EXPECT_EQ(state_of("gpu003").host_setting.levels[0].minimum, 63);
    EXPECT_EQ(state_of("gpu004").host_setting.levels[0].minimum, 100);
}

}  // namespace
}  // namespace weft::test
