// One manager gives the ports M_Keys, changes them, and gets back in when they are lost.
#include <set>

#include "simulation/protected_fabric.hpp"

namespace weft::test {
namespace {

using sm::Role;
using ::testing::Each;
using ::testing::Field;

TEST_F(ProtectedFabric, EveryPortGetsAKeyOfItsOwnAndThenNoSet) {
    rig.bring_up();
    expect_sound(rig.site);
    std::set<std::uint64_t> keys;
    for (const wire::PortInfo& port : all_infos()) keys.insert(port.m_key);
    EXPECT_EQ(keys.size(), end_ports().size());
    EXPECT_THAT(all_infos(), Each(Field(&wire::PortInfo::m_key_lease_seconds, 300)));

    rig.network.reset_mad_counts();
    rig.loop.run_for(1h);
    EXPECT_EQ(rig.network.sets_sent(), 0);
    expect_no_violation();
}

TEST_F(ProtectedFabric, RootOnAHostCannotRewriteItsSwitchPortAndIsNamed) {
    rig.bring_up();
    const std::vector<unsigned> before = rig.keys({"leaf02", 1});
    rewrite_guard(0);
    rewrite_guard(info({"gpu003"}).m_key);
    EXPECT_EQ(rig.keys({"leaf02", 1}), before);
    rig.settle();
    EXPECT_THAT(events("bad_m_key"),
                ElementsAre(::testing::ContainsRegex("^gpu003.* tried to set P_KeyTable of leaf02")));
    expect_sound(rig.site);

    rewrite_guard(info({"leaf02"}).m_key);
    EXPECT_THAT(rig.keys({"leaf02", 1}), Contains(0x8066)) << "the key was all that it lacked";
}

TEST_F(ProtectedFabric, NoNodeIsEverSentTheKeyOfAnother) {
    std::map<std::uint64_t, std::set<Guid>> receivers;
    rig.network.before_each_smp([&](const sim::Delivery& smp) {
        const sim::Hardware& hardware = rig.network.hardware();
        receivers[smp.packet.mad.payload<wire::SmpEnvelope>().m_key].insert(
            rig.network.guid({hardware.node_of(smp.arrival).description}));
    });
    rig.bring_up();
    ASSERT_TRUE(standby.becomes(Role::standby));
    rig.network.reboot("leaf02");
    rig.network.unplug({"gpu002"});
    rig.settle();
    rig.network.plug({"gpu002"});
    rig.site.crash();
    rig.loop.run_for(10min);
    rig.network.before_each_smp({});

    expect_sound(standby);
    for (const sim::PortName& port : end_ports())
        EXPECT_THAT(receivers[info(port).m_key], ElementsAre(rig.network.guid(port))) << port.node;
}

TEST_F(ProtectedFabric, AHostThatShowsTheGuidOfARunningOneIsNotSentItsKey) {
    rig.bring_up();
    rig.site.crash();
    const std::uint64_t coveted = info({"gpu003"}).m_key;
    const Guid victim = rig.network.guid({"gpu003"});
    rig.network.set_guid({"gpu002", 1}, victim);
    unsigned leaks = 0;
    rig.network.before_each_smp([&](const sim::Delivery& smp) {
        if (rig.network.hardware().node_of(smp.arrival).description.starts_with("gpu002") &&
            smp.packet.mad.payload<wire::SmpEnvelope>().m_key == coveted)
            ++leaks;
    });
    rig.bring_up();
    rig.loop.run_for(10min);
    rig.network.before_each_smp({});
    EXPECT_EQ(leaks, 0);
    EXPECT_NE(info({"gpu002"}).m_key, coveted);
    EXPECT_THAT(rig.site.problems(), Contains(IsProblem("duplicate_guid", to_string(victim))));
}

TEST_F(ProtectedFabric, TrapsAreRepressedWithTheKeyAndARebootedNodeGetsItsKeyBack) {
    rig.bring_up();
    rig.network.unplug({"gpu003"});
    rig.network.rename("gpu002", "gpu002 mlx5_1");
    rig.loop.run_for(500ms);
    EXPECT_EQ(rig.network.unrepressed_traps(), 0);
    EXPECT_EQ(rig.site.fabric()->host_port_count(), 3);

    rig.network.plug({"gpu003"});
    rig.network.reboot("gpu002");
    rig.network.reboot("spine01");
    rig.settle();
    expect_sound(rig.site);
    expect_no_violation();
}

TEST_F(ProtectedFabric, AManagerThatLostItsStateNeedsOnlyTheSecret) {
    rig.bring_up();
    rig.site.crash();
    lose_state();
    rig.network.reset_mad_counts();
    ASSERT_TRUE(rig.site.becomes(Role::master, 1s));
    rig.settle();
    expect_sound(rig.site);
    expect_no_violation();
    EXPECT_EQ(rig.sent(Method::set, wire::PKeyBlock::id), 0);
}

TEST_F(ProtectedFabric, AManagerThatLostTheSecretSaysSoAndGetsInWhenTheLeasesEnd) {
    rig.bring_up();
    rig.site.crash();
    lose_state();
    rig.site.write_secrets(fmt::format("shared_secret: {}", next_secret));
    rig.bring_up();
    EXPECT_THAT(rig.site.problems(), Contains(IsProblem("m_key_unknown", "when its lease of 300 s ends")));
    EXPECT_THAT(rig.site.problems(), Not(Contains(Field(&Problem::code, "silent_node"))));
    EXPECT_THAT(rig.defects(), IsEmpty()) << "the fabric runs on meanwhile";

    rig.loop.run_for(5min + 30s);
    EXPECT_THAT(not_keyed_by(next_secret), IsEmpty());
    rig.loop.run_for(6min);  // for the warning of traps that could not be repressed
    expect_sound(rig.site, next_secret);
}

TEST_F(ProtectedFabric, AHostThatLocksItsOwnPortIsNamedAndStillLosesWhatThePolicyTakes) {
    rig.bring_up();
    rig.network.set_m_key({"gpu003"}, foreign_key, 1, 0);
    rig.loop.run_for(3min);
    EXPECT_THAT(rig.site.problems(), Contains(AllOf(IsProblem("m_key_unknown", "gpu003"),
                                                    IsProblem("m_key_unknown", "reboot it"))));

    EXPECT_THAT(rig.site.reload("partitions: [{name: red, pkey: 0x10, full: [gpu002]}]"),
                FailsWith(ErrorCode::timeout, "gpu003"));
    EXPECT_THAT(rig.keys({"leaf02", 1}), Not(Contains(0x8010)));
    EXPECT_TRUE(rig.enforces({"leaf02", 1}));

    rig.network.reboot("gpu003");
    rig.settle();
    expect_sound(rig.site);
}

TEST_F(ProtectedFabric, KeysThatAnotherManagerLeftAtAnyLevelAreReplacedAfterTheirLease) {
    rig.network.set_m_key({"gpu002"}, foreign_key, 0, 0);
    rig.network.set_m_key({"leaf01"}, foreign_key, 1, 60);
    rig.network.set_m_key({"spine01"}, foreign_key, 2, 60);
    rig.network.set_m_key({"gpu001"}, foreign_key, 3, 60);
    rig.site.start();
    rig.loop.run_for(5min);
    expect_sound(rig.site);
}

TEST_F(ProtectedFabric, NoLeaseRunsOutUnderALiveMasterEvenIfTheTrapIsLost) {
    rig.bring_up();
    rig.network.set_loss({"leaf01", 1}, {.share = 1, .attribute = wire::Notice::id});
    rig.network.set_loss({"gpu001", 1}, {.share = 1, .attribute = wire::Notice::id});
    rewrite_guard(0);
    ASSERT_EQ(info({"leaf02"}).m_key_violations, 1);
    for (int second = 0; second < 900; ++second) {
        rig.loop.run_for(1s);
        ASSERT_EQ(info({"leaf02"}).m_key_protection, 1);
    }
    EXPECT_THAT(events("bad_m_key"), IsEmpty());
}

TEST_F(ProtectedFabric, AKeyThatWasExposedWhileNoManagerRanIsReported) {
    rig.bring_up();
    rig.site.crash();
    rewrite_guard(0);
    rig.loop.run_for(6min);
    rig.bring_up();
    EXPECT_THAT(events("m_key_exposed"), ElementsAre(HasSubstr(rig.guid({"leaf02"}))));
    expect_sound(rig.site);
}

TEST_F(ProtectedFabric, AReloadChangesTheSecretAlsoOfAPortThatWasAway) {
    rig.bring_up();
    rig.network.unplug({"gpu003"});
    rig.settle();
    rig.site.write_secrets(fmt::format("shared_secret: {}", next_secret));
    ASSERT_THAT(rig.site.reload(), Succeeds());
    EXPECT_THAT(not_keyed_by(next_secret), ElementsAre("gpu003"));
    rig.network.plug({"gpu003"});
    rig.settle();
    expect_sound(rig.site, next_secret);
    expect_no_violation();
}

TEST_F(ProtectedFabric, ARestartChangesTheSecretWhenThePreviousOneIsGiven) {
    rig.bring_up();
    rig.site.crash();
    write_both_secrets(rig.site);
    rig.bring_up();
    expect_sound(rig.site, next_secret);
    expect_no_violation();
}

TEST_F(ProtectedFabric, AChangeOfSecretSurvivesLostMadsAndACrashAtAnySet) {
    rig.bring_up();
    for (unsigned round = 0; round < 16; ++round) {
        SCOPED_TRACE(round);
        const auto [to, from] =
            round % 2 == 0 ? std::pair{next_secret, secret} : std::pair{secret, next_secret};
        rig.site.crash();
        rig.site.write_secrets(fmt::format("shared_secret: {}\nprevious_shared_secret: {}", to, from));
        rig.network.set_loss({.requests = 0.1, .responses = 0.1});
        rig.network.reset_mad_counts();
        rig.site.start();
        ASSERT_TRUE(rig.loop.run_until([&] { return rig.network.sets_sent() > round / 2; }, 1min));
        rig.site.crash();
        rig.site.start();
        rig.loop.run_for(20s);
        rig.network.set_loss({});
        rig.loop.run_for(30s);
        expect_sound(rig.site, to);
    }
}

TEST_F(ProtectedFabric, TheKeysComeAndGoWithTheSettingAndNoLinkDrops) {
    write_settings(rig.site, "m_keys: false");
    rig.bring_up();
    EXPECT_THAT(all_infos(), Each(Field(&wire::PortInfo::m_key, 0)));

    write_settings(rig.site, "m_keys: true, m_key_level: 0, m_key_lease: 1m");
    ASSERT_THAT(rig.site.reload(), Succeeds());
    EXPECT_EQ(sm::MKey::of(info({"leaf02"})), (sm::MKey{key_from(secret, {"leaf02"}), 0, 60}));

    write_settings(rig.site, "m_keys: true");
    ASSERT_THAT(rig.site.reload(), Succeeds());
    expect_sound(rig.site);

    write_settings(rig.site, "m_keys: false");
    rig.site.write_secrets("");
    ASSERT_THAT(rig.site.reload(), Succeeds());
    EXPECT_THAT(all_infos(), Each(Field(&wire::PortInfo::m_key, 0)));
    EXPECT_THAT(all_infos(), Each(Field(&wire::PortInfo::m_key_protection, 0)));
    EXPECT_THAT(events("link_down"), IsEmpty());
    expect_no_violation();
}

TEST_F(ProtectedFabric, ARestartWithTheSettingOffRemovesTheKeys) {
    rig.bring_up();
    rig.site.crash();
    write_settings(rig.site, "m_keys: false");
    rig.bring_up();
    EXPECT_THAT(all_infos(), Each(Field(&wire::PortInfo::m_key, 0)));
    expect_no_violation();
}

TEST_F(ProtectedFabric, LinksCanBeDisabledAndEnabled) {
    rig.bring_up();
    EXPECT_THAT(weftctl(rig, {"link", "disable", "gpu003"}), Not(HasSubstr("weftctl:")));
    EXPECT_EQ(info({"gpu003"}).state, wire::PortState::down);
    EXPECT_THAT(weftctl(rig, {"link", "enable", "leaf02:1"}), Not(HasSubstr("weftctl:")));
    rig.settle();
    expect_sound(rig.site);
    expect_no_violation();
}

class LargerProtectedFabric : public ProtectedFabric {
protected:
    LargerProtectedFabric()
        : ProtectedFabric(sim::fat_tree({.leaves = 12, .spines = 6, .hosts_per_leaf = 12})) {}

    std::size_t ports_keyed_by(std::string_view text) const {
        const auto fabric = rig.site.fabric();
        return std::ranges::count_if(fabric->end_ports(), [&](fabric::PortIndex port) {
            const std::string& name = fabric->node_of(port).description;
            const sim::PortName node{name.substr(0, name.find(' '))};
            return info(node).m_key == key_from(text, node) && info(node).m_key_protection == 1;
        });
    }
};

TEST_F(LargerProtectedFabric, ComesUpAndChangesItsSecretThoughMadsAreLost) {
    constexpr std::size_t all = 144 + 18;
    rig.network.set_loss({.requests = 0.05, .responses = 0.05});
    rig.bring_up();
    rig.loop.run_for(1min);
    EXPECT_EQ(ports_keyed_by(secret), all);

    write_both_secrets(rig.site);
    std::ignore = rig.site.reload();
    rig.loop.run_for(1min);
    EXPECT_EQ(ports_keyed_by(next_secret), all);
    EXPECT_THAT(rig.defects(), IsEmpty());
    EXPECT_THAT(events("link_down"), IsEmpty());
    EXPECT_THAT(events("bad_m_key"), IsEmpty());
}

class ForgetfulFabric : public ProtectedFabric {
protected:
    static sim::Topology like_ibsim() {
        sim::Topology topology = sim::fat_tree();
        for (sim::NodeSpec& node : topology.nodes) node.model.keeps_m_key = false;
        return topology;
    }

    ForgetfulFabric() : ProtectedFabric(like_ibsim()) {}
};

TEST_F(ForgetfulFabric, IsReportedAndNotWrittenAgain) {
    rig.bring_up();
    rig.network.reset_mad_counts();
    rig.loop.run_for(1h);
    EXPECT_EQ(rig.network.sets_sent(), 0);
    EXPECT_THAT(rig.site.problems(),
                ElementsAre(IsProblem("m_key_not_kept", "leaf01, leaf02, spine01 and 5 more"),
                            IsProblem("standby_missing", "gpu004")));
    EXPECT_THAT(rig.defects(), IsEmpty());
}

}  // namespace
}  // namespace weft::test
