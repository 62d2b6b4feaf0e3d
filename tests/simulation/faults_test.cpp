#include <random>

#include "fabric/names.hpp"
#include "simulation/rig.hpp"

namespace weft::test {
namespace {

class Faults : public ::testing::Test {
protected:
    void SetUp() override {
        rig.bring_up();
        rig.network.reset_mad_counts();
    }

    void expect_mended(const testing::Matcher<std::vector<Problem>>& problems = IsEmpty()) {
        rig.settle();
        EXPECT_THAT(rig.defects(), IsEmpty());
        EXPECT_THAT(rig.site.problems(), problems);
    }

    // Hosts are on ports 1 and 2 of a leaf, spines on 3 to 5.
    Rig rig{sim::fat_tree({.leaves = 4, .spines = 3, .hosts_per_leaf = 2})};
};

TEST_F(Faults, ALostLinkIsRoutedAroundAtOnceAndOnlyItsTwoSwitchesAreRead) {
    rig.network.unplug({"leaf03", 5});
    rig.loop.run_for(100ms);
    EXPECT_THAT(rig.defects(), IsEmpty());
    EXPECT_LE(rig.sent(wire::Method::get, wire::AttributeId::port_info), 2 * 8);
    EXPECT_EQ(rig.sent(wire::Method::get, wire::AttributeId::node_info), 2);
    rig.settle();
    EXPECT_EQ(rig.network.unrepressed_traps(), 0);
}

TEST_F(Faults, ThePollFindsALinkWhoseTrapsWereLost) {
    rig.network.set_loss({.traps = 1});
    rig.network.unplug({"leaf01", 3});
    expect_mended(ElementsAre(IsProblem("trunk_missing", "leaf01:3")));
    rig.network.plug({"leaf01", 3});
    expect_mended();
}

TEST_F(Faults, AHostThatRebootsGetsItsLidBack) {
    const Lid lid = rig.network.lid({"gpu005"});
    rig.network.reboot("gpu005");
    expect_mended();
    EXPECT_EQ(rig.network.lid({"gpu005"}), lid);
    EXPECT_EQ(rig.sent(wire::Method::set, wire::AttributeId::linear_forwarding_table), 0);
}

TEST_F(Faults, ASwitchThatRebootsIsWrittenAgain) {
    for (const char* node : {"spine01", "leaf02", "leaf01"}) {
        rig.network.reboot(node);
        expect_mended();
    }
}

TEST_F(Faults, TheManagersOwnCableIsPulledAndPutBack) {
    rig.network.unplug({"gpu001"});
    rig.settle();
    EXPECT_THAT(rig.site.problems(), ElementsAre(IsProblem("local_port_down", "gpu001")));
    rig.network.plug({"gpu001"});
    expect_mended();
}

TEST_F(Faults, AManagerThatAnotherHasRenumberedKeepsItsNewLid) {
    rig.network.set_lid({"gpu001"}, Lid{99}, 0);
    rig.network.reboot("gpu005");
    expect_mended();
    EXPECT_EQ(rig.network.lid({"gpu001"}), Lid{99});
}

TEST_F(Faults, SwappedCablesAreNotTakenForDuplicates) {
    rig.network.unplug({"gpu003"});
    rig.network.unplug({"gpu007"});
    rig.network.connect({"gpu003"}, {"leaf04", 1});
    rig.network.connect({"gpu007"}, {"leaf02", 1});
    expect_mended(ElementsAre(IsProblem("cable_moved", "2 cables")));
}

TEST_F(Faults, ASilentSpineIsReportedAndRoutedAroundUntilItAnswers) {
    rig.network.silence("spine01");
    rig.loop.run_for(30s);
    EXPECT_THAT(rig.site.problems(),
                ElementsAre(IsProblem("silent_node", "leaf01:3"), IsProblem("switch_missing", "spine01")));
    EXPECT_THAT(rig.defects(), IsEmpty());
    EXPECT_EQ(rig.site.fabric()->host_port_count(), 8);

    rig.network.silence("spine01", false);
    rig.loop.run_for(30s);
    expect_mended();
    EXPECT_FALSE(rig.enforces({"leaf01", 3}));
}

TEST_F(Faults, ANewNameIsReadAndStaysText) {
    rig.network.rename("gpu002", "evil\x1b[2J\nname");
    rig.settle();
    EXPECT_THAT(resolve_port(*rig.site.fabric(), "evil\\x1b[2J\\x0aname"), Succeeds());
}

TEST_F(Faults, AFlappingLinkDoesNotKeepTheManagerBusy) {
    const std::uint64_t passes = rig.site.manager().status().subnet.sweeps;
    for (int flap = 0; flap < 500; ++flap) {
        rig.network.unplug({"leaf02", 4});
        rig.loop.run_for(10ms);
        rig.network.plug({"leaf02", 4});
        rig.loop.run_for(10ms);
    }
    EXPECT_LT(rig.site.manager().status().subnet.sweeps - passes, 50);
    EXPECT_THAT(rig.site.problems(),
                ElementsAre(IsProblem("link_flapping", "leaf02:4"), IsProblem("trap_storm", "leaf02")));
    rig.loop.run_for(30min);
    expect_mended();
}

TEST(SilentHost, StaysDownWhileTheRestComesUp) {
    Rig rig;
    rig.network.silence("gpu003");
    rig.bring_up();
    EXPECT_THAT(rig.site.problems(), ElementsAre(IsProblem("silent_node", "leaf02:1")));
    EXPECT_THAT(rig.defects(), IsEmpty());
    EXPECT_EQ(rig.network.port_info({"leaf02", 1}).state, wire::PortState::init);
}

TEST(DuplicateGuid, TheHostThatIsRunningStaysAcrossARestart) {
    sim::Topology topology = sim::fat_tree();
    const Guid guid = topology.node("gpu004").guid;
    topology.add_host("twin").set_guid(guid);
    Rig rig{topology};
    rig.bring_up();
    rig.network.connect({"twin"}, {"leaf01", 5});  // nearer to the manager, so found first after the restart
    for (int start = 0; start < 2; ++start) {
        rig.bring_up();
        EXPECT_THAT(rig.site.problems(), ElementsAre(IsProblem("duplicate_guid", "leaf01:5")));
        EXPECT_EQ(rig.network.port_info({"gpu004"}).state, wire::PortState::active);
        EXPECT_EQ(rig.network.port_info({"twin"}).state, wire::PortState::init);
        rig.site.crash();
    }
}

TEST(DuplicateGuid, OfTwoSpinesOneIsRoutedAround) {
    sim::Topology topology = sim::fat_tree({.leaves = 3, .spines = 3});
    topology.node("spine02").set_guid(topology.node("spine01").guid);
    Rig rig{topology};
    rig.bring_up();
    EXPECT_THAT(rig.site.problems(), ElementsAre(IsProblem("duplicate_guid", "")));
    EXPECT_EQ(rig.site.fabric()->host_port_count(), 6);
    for (const unsigned leaf : {1U, 2U, 3U}) {
        EXPECT_EQ(rig.network.port_info({"spine01", leaf}).state, wire::PortState::active);
        EXPECT_EQ(rig.network.port_info({"spine02", leaf}).state, wire::PortState::init);
    }
}

TEST(RandomFaults, TheFabricIsSoundOnceTheyStop) {
    for (std::uint64_t seed = 1; seed <= 30; ++seed) {
        SCOPED_TRACE(::testing::Message() << "seed " << seed);
        std::mt19937_64 random{seed};
        const sim::Topology topology =
            sim::random_fabric({.switches = 8, .hosts_per_switch = 2, .seed = seed});
        Rig rig{topology, {}, seed};
        rig.site.set("sm.flap_half_life=5s");
        rig.network.set_loss({.requests = 0.03, .responses = 0.03, .traps = 0.3});
        rig.site.start();
        for (int step = 0; step < 25; ++step) {
            const sim::CableEnd end = topology.cables[random() % topology.cables.size()].one;
            const sim::PortName port{topology.nodes[end.node].description, end.port.value()};
            const auto pause = [&] { rig.loop.run_for(1us * (std::int64_t{1} << random() % 23)); };
            if (random() % 3 == 0) {
                rig.network.reboot(
                    topology.nodes[sim::NodeIndex{1 + random() % (topology.nodes.size() - 1)}].description);
            } else {
                rig.network.unplug(port);
                pause();
                rig.network.plug(port);
            }
            pause();
        }
        rig.network.set_loss({});
        rig.loop.run_for(1min);
        EXPECT_THAT(rig.defects(), IsEmpty());
        EXPECT_THAT(rig.site.problems(), IsEmpty());
    }
}

}  // namespace
}  // namespace weft::test
