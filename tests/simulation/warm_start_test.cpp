// A standby that is in step serves hosts from its own picture of the fabric while it reads the real one.
#include "simulation/managers.hpp"

namespace weft::test {
namespace {

class WarmStart : public ThreeSites {
protected:
    WarmStart() { share_secret(); }

    // The spines answer so slowly that the first sweep takes seconds, as that of a large fabric does.
    void slow_down_sweeps() {
        for (const char* spine : {"spine01", "spine02"}) {
            rig.network.misbehave(spine, {.kind = sim::Misbehaviour::Kind::slow,
                                          .attribute = wire::AttributeId::linear_forwarding_table,
                                          .delay = 30ms});
            rig.network.misbehave(spine, {.kind = sim::Misbehaviour::Kind::slow,
                                          .attribute = wire::AttributeId::port_info,
                                          .delay = 500ms});
        }
    }
    void crash_master() {
        slow_down_sweeps();
        first.crash();
    }
    bool is_told(const std::string& host) {
        const auto names_standby = [&] {
            return rig.network.port_info({host}).sm_lid == rig.network.lid({"gpu003"});
        };
        return rig.loop.run_until(names_standby, 1s) && role_of(second) != Role::master;
    }
    std::optional<Status> red_path(const std::string& from, const std::string& to) {
        return Host{rig, from}.ipoib_path(Host{rig, to}.gid(), red).status;
    }
    void expect_sound_in_the_end() {
        for (const char* spine : {"spine01", "spine02"}) rig.network.mend(spine);
        ASSERT_TRUE(second.becomes(Role::master));
        rig.settle();
        EXPECT_THAT(rig.defects(), IsEmpty());
        EXPECT_THAT(second.problems(), Not(Contains(IsProblem("policy_on_hold", ""))));
    }
};

TEST_F(WarmStart, HostsGetPathsAndJoinGroupsBeforeTheFabricHasBeenRead) {
    start_two();
    const auto before = addresses();
    crash_master();

    ASSERT_TRUE(is_told("gpu006"));
    rig.loop.run_for(1s);
    EXPECT_EQ(red_path("gpu006", "gpu002"), Status::ok);
    EXPECT_EQ(Host(rig, "gpu006").join_broadcast(red).status, Status::ok);
    EXPECT_NE(role_of(second), Role::master);

    expect_sound_in_the_end();
    EXPECT_EQ(addresses(), before);
}

TEST_F(WarmStart, AMasterThatIsStoppedIsReplacedAsQuickly) {
    start_two();
    slow_down_sweeps();
    // The handover then comes after all that the master has to replicate.
    rig.network.misbehave("gpu003", {.kind = sim::Misbehaviour::Kind::busy,
                                     .attribute = wire::AttributeId::sm_info,
                                     .method = Method::set});
    first.stop();

    ASSERT_TRUE(is_told("gpu006"));
    EXPECT_EQ(red_path("gpu006", "gpu002"), Status::ok);
    expect_sound_in_the_end();
}

TEST_F(WarmStart, OnlyAHostWhoseRegistrationWasPutOffIsAskedToRegisterTwice) {
    start_two();
    std::map<std::string, unsigned> times_asked;
    rig.network.before_each_smp([&](const sim::Delivery& smp) {
        if (smp.header.method == Method::set && smp.header.attribute == wire::PortInfo::id &&
            smp.packet.mad.payload<wire::PortInfo>().client_reregister)
            ++times_asked[rig.network.hardware().node_of(smp.arrival).description];
    });
    crash_master();
    ASSERT_TRUE(is_told("gpu006"));
    Host host{rig, "gpu006"};
    host.send(host.request(Method::set, wire::ServiceRecord{}, {}));
    rig.loop.run_for(100ms);
    expect_sound_in_the_end();

    EXPECT_EQ(times_asked["gpu002 mlx5_0"], 1);
    EXPECT_EQ(times_asked["gpu006 mlx5_0"], 2);
    rig.network.before_each_smp({});
}

TEST_F(WarmStart, AHostThatMovedAndWasThenRemovedGetsNothingByItsOldPortsRecord) {
    start_two();
    const sim::PortName free_port = rig.facing({"gpu005"});
    for (const char* host : {"gpu005", "gpu004"}) rig.network.unplug({host});
    rig.network.connect({"gpu004"}, free_port);
    rig.loop.run_for(100ms);
    ctl(first, {"partition", "remove", "red", "gpu004"});
    crash_master();

    ASSERT_TRUE(is_told("gpu002"));
    EXPECT_NE(red_path("gpu002", "gpu004"), Status::ok);
}

TEST_F(WarmStart, AHostThatWasRemovedJustBeforeIsGivenNoPath) {
    start_two();
    ctl(first, {"partition", "remove", "red", "gpu004"});
    crash_master();

    ASSERT_TRUE(is_told("gpu002"));
    EXPECT_NE(red_path("gpu002", "gpu004"), Status::ok);
    expect_sound_in_the_end();
    EXPECT_FALSE(is_red("gpu004"));
}

TEST_F(WarmStart, AHostThatTheStandbyHasNotSeenIsNotRefusedAndIsServedAfterTheSweep) {
    rig.network.unplug({"gpu006"});
    start_two();
    rig.network.plug({"gpu006"});
    ASSERT_TRUE(rig.loop.run_until([&] { return is_red("gpu006"); }, 1s));
    rig.loop.run_for(200ms);
    crash_master();

    ASSERT_TRUE(is_told("gpu002"));
    EXPECT_THAT(red_path("gpu002", "gpu006"), testing::AnyOf(std::nullopt, Status::ok));
    expect_sound_in_the_end();
    EXPECT_EQ(red_path("gpu002", "gpu006"), Status::ok);
}

// How long before the crash.
class SwappedCables : public WarmStart, public ::testing::WithParamInterface<Duration> {};
INSTANTIATE_TEST_SUITE_P(WarmStart, SwappedCables, ::testing::Values(0s, 3s));

TEST_P(SwappedCables, ShowNeitherHostTheOthersMKey) {
    start_two();
    const std::uint64_t key_of_gpu006 = rig.network.port_info({"gpu006"}).m_key;
    ASSERT_NE(key_of_gpu006, 0);
    const sim::PortName one = rig.facing({"gpu005"});
    const sim::PortName other = rig.facing({"gpu006"});
    // The master brings the two links up, but cannot tell its standby.
    rig.network.set_loss({"gpu003"}, {.share = 1, .mad_class = wire::MadClass::replication});
    for (const char* host : {"gpu005", "gpu006"}) rig.network.unplug({host});
    rig.network.connect({"gpu005"}, other);
    rig.network.connect({"gpu006"}, one);
    rig.network.before_each_smp([&](const sim::Delivery& smp) {
        if (!rig.network.hardware().node_of(smp.arrival).description.starts_with("gpu005")) return;
        EXPECT_NE(smp.packet.mad.payload<wire::SmpEnvelope>().m_key, key_of_gpu006);
    });
    rig.loop.run_for(GetParam());
    crash_master();

    ASSERT_TRUE(second.becomes(Role::master));
    EXPECT_FALSE(is_red("gpu005"));
    rig.network.before_each_smp({});
}

TEST_F(WarmStart, AStandbyThatHasMissedAChangeTellsNobodyBeforeItHasReadTheFabric) {
    start_two();
    rig.network.set_loss({"gpu003"}, {.share = 1, .mad_class = wire::MadClass::replication});
    ctl(first, {"partition", "remove", "red", "gpu004"});
    crash_master();

    EXPECT_FALSE(is_told("gpu002"));
    ASSERT_TRUE(second.becomes(Role::master));
    EXPECT_FALSE(is_red("gpu004"));
}

}  // namespace
}  // namespace weft::test
