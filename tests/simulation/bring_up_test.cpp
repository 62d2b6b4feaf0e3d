#include "fabric/names.hpp"
#include "simulation/rig.hpp"

namespace weft::test {
namespace {

using wire::AttributeId;
using wire::Method;
using wire::PortState;

void expect_sound(Rig& rig) {
    rig.bring_up();
    EXPECT_THAT(rig.defects(), IsEmpty());
    EXPECT_THAT(rig.site.problems(), IsEmpty());
}

TEST(BringUp, AFatTree) {
    Rig rig{sim::fat_tree({.leaves = 4, .spines = 2, .hosts_per_leaf = 3, .cables_per_spine = 2})};
    expect_sound(rig);
    EXPECT_EQ(rig.site.fabric()->host_port_count(), 12);
    EXPECT_EQ(rig.site.fabric()->switches().size(), 6);
    EXPECT_TRUE(rig.site.manager().status().is_healthy());
}

TEST(BringUp, FromASwitch) {
    Rig rig{sim::fat_tree(), {"spine02"}};
    expect_sound(rig);
}

TEST(BringUp, TwoHostsBackToBack) {
    sim::Topology topology;
    topology.add_host("a");
    topology.add_host("b");
    topology.connect({"a"}, {"b"});
    Rig rig{topology};
    expect_sound(rig);
    EXPECT_EQ(rig.network.port_info({"b"}).state, PortState::active);
}

TEST(BringUp, RoutersLoopbackCablesAndHostsWithSeveralPorts) {
    sim::Topology topology;
    topology.add_host("manager", 2);
    topology.add_host("twice", 3);
    topology.add_router("router");
    topology.add_switch("switch", 8, {.enhanced_port0 = false});
    for (const char* node : {"manager", "manager", "twice", "twice", "router"})
        topology.connect({node}, {"switch"});
    topology.connect({"switch", 7}, {"switch", 8});
    Rig rig{topology};
    expect_sound(rig);
    EXPECT_EQ(rig.site.fabric()->nodes().size(), 4);
    EXPECT_EQ(rig.site.fabric()->host_port_count(), 4);
}

TEST(BringUp, RandomFabrics) {
    for (std::uint64_t seed = 1; seed <= 10; ++seed) {
        SCOPED_TRACE(::testing::Message() << "seed " << seed);
        Rig rig{sim::random_fabric({.switches = 12, .seed = seed})};
        expect_sound(rig);
    }
}

TEST(BringUp, ProbesEachLinkOnce) {
    for (const sim::Topology& topology : {sim::ring(5), sim::torus(3, 3), sim::three_level_fat_tree(4)}) {
        Rig rig{topology};
        rig.bring_up();
        // Besides, each node says once more who it is before it is given keys, and each other host after it
        // has told its name. The own link is proved too.
        const std::size_t other_hosts = rig.network.hardware().host_ports().size() - 1;
        EXPECT_EQ(rig.sent(Method::get, AttributeId::node_info),
                  topology.cables.size() + topology.nodes.size() + other_hosts + 2);
    }
}

TEST(BringUp, ReadsEverySpeedAndWidth) {
    const std::vector<std::string> rates{"1xSDR", "4xDDR", "8xQDR", "4xFDR10", "12xFDR",
                                         "4xEDR", "2xHDR", "4xNDR", "4xXDR"};
    sim::Topology topology;
    const sim::Model shy{.quirks = {sim::Quirk::hides_extended_speeds}};
    for (const std::string& rate : rates) topology.add_host("host" + rate, 1, shy);
    topology.add_switch("switch", 12, shy);
    for (const std::string& rate : rates)
        topology.connect({"host" + rate}, {"switch"}, *wire::parse_link_rate(rate));
    Rig rig{topology};
    expect_sound(rig);

    const auto fabric = rig.site.fabric();
    for (const std::string& rate : rates) {
        const fabric::Port& host = (*fabric)[resolve_port(*fabric, "host" + rate).value()];
        EXPECT_EQ(to_string(host.rate), rate);
        EXPECT_EQ(to_string((*fabric)[*host.peer].rate), rate);
    }
}

TEST(BringUp, TheWeakerEndDecidesMtuAndLanes) {
    sim::Topology topology = sim::fat_tree();
    topology.node("gpu002").model = {
        .mtu = wire::Mtu::bytes_1024, .lanes = wire::DataLanes::two, .has_extended_speeds = false};
    for (const char* host : {"gpu001", "gpu003"}) topology.node(host).model.boot_mtu = wire::Mtu::bytes_256;
    Rig rig{topology};
    expect_sound(rig);
    EXPECT_EQ(rig.network.port_info(rig.facing({"gpu002"})).neighbor_mtu, wire::Mtu::bytes_1024);
    EXPECT_EQ(rig.network.port_info(rig.facing({"gpu002"})).lanes_operational, wire::DataLanes::two);
    EXPECT_EQ(rig.network.port_info({"gpu003"}).neighbor_mtu, wire::Mtu::bytes_4096);
}

TEST(BringUp, NoHostIsArmedBeforeItsKeysGuardAndRoutesAreInPlace) {
    Rig rig;
    rig.site.write_policy("partitions: [{name: a, pkey: 0x10, full: [hosts]}]");
    unsigned checks = 0;
    rig.network.after_each_set([&](const sim::AppliedSet& /*set*/) {
        if (rig.network.port_info({"gpu004"}).state < PortState::armed) return;
        ++checks;
        EXPECT_THAT(rig.keys({"gpu004"}), ElementsAre(0x7fff, 0x8010));
        EXPECT_THAT(rig.keys(rig.facing({"gpu004"})), ElementsAre(0x7fff, 0x8010));
        EXPECT_TRUE(rig.enforces(rig.facing({"gpu004"})));
        EXPECT_GE(rig.network.switch_info("leaf01").linear_fdb_top, rig.network.lid({"gpu004"}));
    });
    rig.bring_up();
    EXPECT_GT(checks, 0);
}

TEST(BringUp, SwitchesThatBufferOneSmp) {
    sim::Topology topology = sim::fat_tree({.leaves = 3, .spines = 2, .hosts_per_leaf = 6});
    for (sim::NodeSpec& node : topology.nodes) node.model.vl15_buffers = 1;
    Rig rig{topology};
    expect_sound(rig);
}

TEST(BringUp, ThroughLostMads) {
    for (std::uint64_t seed = 1; seed <= 10; ++seed) {
        SCOPED_TRACE(::testing::Message() << "seed " << seed);
        Rig rig{sim::fat_tree({.leaves = 4, .spines = 2, .hosts_per_leaf = 4}), {}, seed};
        rig.network.set_loss({.requests = 0.1, .responses = 0.1});
        rig.bring_up();
        rig.loop.run_for(1min);
        EXPECT_THAT(rig.defects(), IsEmpty());
    }
}

TEST(QuietFabric, GetsOnlyTheLightPoll) {
    Rig rig;
    rig.bring_up();
    rig.network.reset_mad_counts();
    rig.loop.run_for(15s);
    EXPECT_EQ(rig.smps_sent(), 3 * (4 + 1));  // three polls of four switches and the local port
    rig.loop.run_for(1h);
    EXPECT_EQ(rig.network.sets_sent(), 0);
}

TEST(QuietFabric, GetsNoSetFromAReloadOrARestart) {
    Rig rig;
    rig.site.write_policy("partitions: [{name: a, pkey: 0x10, full: [hosts]}]");
    rig.bring_up();
    rig.network.reset_mad_counts();
    EXPECT_THAT(rig.site.reload(), Succeeds());
    rig.site.crash();
    expect_sound(rig);
    EXPECT_EQ(rig.network.sets_sent(), 0);
}

TEST(Lids, ThoseOnTheFabricAreKeptAndConflictsSettled) {
    sim::Topology topology = sim::fat_tree();
    topology.node("gpu002").ports[1].lid = Lid{700};
    topology.node("gpu003").ports[1].lid = Lid{700};
    topology.node("gpu004").ports[1].lid = permissive_lid;
    Rig rig{topology};
    expect_sound(rig);
    EXPECT_EQ(rig.network.lid({"gpu002"}), Lid{700});
}

TEST(Lids, AreRememberedAcrossARestartAndAPowerCut) {
    sim::Topology topology = sim::fat_tree();
    topology.add_host("late");
    Rig rig{topology};
    rig.network.unplug({"gpu002"});
    rig.bring_up();
    rig.network.plug({"gpu002"});  // last to come, so that its LID is not the one of a cold start
    rig.settle();
    const Lid lid = rig.network.lid({"gpu002"});

    rig.site.crash();
    for (const sim::NodeSpec& node : topology.nodes) rig.network.reboot(node.description);
    rig.network.connect({"late"}, {"leaf01", 5});
    expect_sound(rig);
    EXPECT_EQ(rig.network.lid({"gpu002"}), lid);
}

}  // namespace
}  // namespace weft::test
