// The fabric against the one that is expected.
#include <filesystem>

#include "simulation/managers.hpp"
#include "simulation/watched_fabric.hpp"

namespace weft::test {
namespace {

using testing::AllOf;
using testing::SizeIs;

constexpr wire::LinkRate ndr{wire::Speed::ndr, 4};

// 32 leaves and 8 spines at NDR. Host n has a card on port 1 or 2 of each of four leaves.
sim::Topology rail_pod() {
    sim::Topology pod;
    pod.add_host("mgmt01 mlx5_0");
    for (unsigned spine = 1; spine <= 8; ++spine) pod.add_switch(fmt::format("spine{:02}", spine), 40);
    for (unsigned leaf = 1; leaf <= 32; ++leaf) {
        const std::string name = fmt::format("leaf{:02}", leaf);
        pod.add_switch(name, 16);
        for (const unsigned port : {1U, 2U}) {
            const std::string card =
                fmt::format("dgx{:02} mlx5_{}", ((leaf - 1) / 4 * 2) + port, (leaf - 1) % 4);
            pod.add_host(card);
            pod.connect({card}, {name, port}, ndr);
        }
        for (unsigned spine = 1; spine <= 8; ++spine)
            pod.connect({name, 8 + spine}, {fmt::format("spine{:02}", spine), leaf}, ndr);
    }
    pod.connect({"mgmt01"}, {"leaf01", 8}, ndr);
    for (sim::NodeSpec& node : pod.nodes) node.model.supported_rate = ndr;
    return pod;
}

class Cabling : public WatchedFabric {
protected:
    explicit Cabling(sim::Topology topology = rail_pod()) : WatchedFabric(std::move(topology)) {
        rig.site.set("counters.enabled=false");
    }

    void switch_host(const char* host, bool is_on, Duration between_cards) {
        for (unsigned rail = 0; rail < 4; ++rail) {
            const sim::PortName card{fmt::format("{} mlx5_{}", host, rail)};
            is_on ? rig.network.plug(card) : rig.network.unplug(card);
            rig.loop.run_for(between_cards);
        }
    }
};

TEST_F(Cabling, FifteenLostSwitchesOfFortyAreOneProblemThatNamesThem) {
    rig.bring_up();
    for (unsigned leaf = 21; leaf <= 32; ++leaf) unplug_all(fmt::format("leaf{:02}", leaf));
    for (const char* spine : {"spine06", "spine07", "spine08"}) unplug_all(spine);
    rig.settle();

    EXPECT_THAT(
        rig.site.problems(),
        ElementsAre(IsProblem("switch_missing", "15 switches are missing: leaf21 (with 2 host ports)")));
    EXPECT_EQ(exit_status({"status"}), 1);
    EXPECT_THAT(events_of("switch_missing"), AllOf(SizeIs(15), Contains("switch missing: spine08")));
    EXPECT_THAT(ctl({"events", "--kind", "switch_missing"}), HasSubstr("error"));
    EXPECT_THAT(scrape(),
                AllOf(HasSubstr("\nweft_healthy 0\n"),
                      HasSubstr(R"(weft_fault{code="switch_missing",device="spine08",peer=""} 1)")));
}

TEST_F(Cabling, WhatIsMissingIsStillMissingAfterARestartUntilItIsBack) {
    rig.bring_up();
    rig.site.crash();
    const std::vector<sim::PortName> cables = unplug_all("spine03");
    rig.network.unplug({"leaf05", 9});
    rig.bring_up();
    EXPECT_THAT(rig.site.problems(),
                ElementsAre(IsProblem("switch_missing", "spine03"), IsProblem("trunk_missing", "1 cable")));
    EXPECT_EQ(exit_status({"topology", "check"}), 1);

    for (const sim::PortName& cable : cables) rig.network.plug(cable);
    rig.network.plug({"leaf05", 9});
    rig.settle();
    EXPECT_THAT(rig.site.problems(), IsEmpty());
    EXPECT_THAT(events_of("fault_ended"), Contains(HasSubstr("spine03")));
    EXPECT_THAT(ctl({"topology", "check"}),
                HasSubstr("Nothing is amiss. Weft expects 40 switches and 321 cables"));
}

TEST_F(Cabling, LinksBelowWhatBothEndsSupportAreProblemsFromTheFirstStart) {
    rig.network.retrain({"leaf02", 9}, {wire::Speed::sdr, 4});
    rig.network.retrain({"dgx03 mlx5_0"}, {wire::Speed::ndr, 1});
    rig.bring_up();
    EXPECT_THAT(rig.site.problems(),
                ElementsAre(IsProblem("link_degraded", "2 links"), IsProblem("cable_drained", "leaf02:9")));
    EXPECT_THAT(ctl({"status"}),
                AllOf(HasSubstr("(4xSDR, not 4xNDR)"), HasSubstr("dgx03 mlx5_0 (1xNDR, not 4xNDR)")));
    EXPECT_FALSE(has_routes({"leaf02", 9}));
    EXPECT_THAT(ctl({"link", "enable", "leaf02:9"}), HasSubstr("weftctl accept fabric"));

    rig.network.retrain({"leaf02", 9}, ndr);
    EXPECT_THAT(ctl({"accept", "fabric", "dgx03"}), HasSubstr("Accepted 1 change"));
    rig.settle();
    EXPECT_THAT(rig.site.problems(), IsEmpty());
    EXPECT_TRUE(has_routes({"leaf02", 9}));
}

TEST_F(Cabling, ALinkIsHeldToTheBestRateThatItHasHad) {
    rig.bring_up();
    rig.network.retrain({"leaf02", 9}, {wire::Speed::hdr, 4});
    rig.settle();
    EXPECT_THAT(rig.site.problems(), ElementsAre(IsProblem("link_degraded", "4xHDR, not 4xNDR")));
    ctl({"accept", "fabric"});
    restart();
    EXPECT_THAT(rig.site.problems(), IsEmpty());

    for (const wire::Speed speed : {wire::Speed::ndr, wire::Speed::hdr}) {
        rig.network.retrain({"leaf02", 9}, {speed, 4});
        rig.settle();
    }
    EXPECT_THAT(rig.site.problems(), ElementsAre(IsProblem("link_degraded", "leaf02:9")));
}

TEST_F(Cabling, AHostThatGoesOffAndBootsCardByCardIsNeverAProblem) {
    rig.bring_up();
    switch_host("dgx05", false, 2s);
    rig.loop.run_for(10min);
    switch_host("dgx05", true, 40s);
    EXPECT_THAT(events_of("rail_missing"), IsEmpty());
    EXPECT_THAT(rig.site.problems(), IsEmpty());
}

TEST_F(Cabling, ARunningHostThatLacksARailIsOne) {
    rig.bring_up();
    rig.network.unplug({"dgx05 mlx5_2"});
    rig.settle();
    EXPECT_THAT(rig.site.problems(), ElementsAre(IsProblem("rail_missing", "leaf11:1 - dgx05 mlx5_2")));
}

TEST_F(Cabling, ARailIsStillMissingWhenItsHostHasBeenRenamed) {
    rig.bring_up();
    rig.network.unplug({"dgx05 mlx5_2"});
    rig.settle();
    for (const unsigned rail : {0U, 1U, 3U})
        rig.network.rename(fmt::format("dgx05 mlx5_{}", rail), fmt::format("gpu05 mlx5_{}", rail));
    rig.loop.run_for(10min);
    EXPECT_THAT(rig.site.problems(), ElementsAre(IsProblem("rail_missing", "leaf11:1 - gpu05 mlx5_2")));
}

TEST_F(Cabling, ARailIsMissingThoughItsHostHasBootedAndGivenItsDeviceNameToTheNext) {
    rig.bring_up();
    switch_host("dgx05", false, 0s);
    rig.settle();
    const std::array<sim::PortName, 3> leaves{{{"leaf09", 1}, {"leaf11", 1}, {"leaf12", 1}}};
    rig.network.rename("dgx05 mlx5_2", "dgx05 mlx5_1");
    rig.network.rename("dgx05 mlx5_3", "dgx05 mlx5_2");
    for (const sim::PortName& leaf : leaves) {
        rig.network.plug(leaf);
        rig.loop.run_for(10s);
    }
    rig.loop.run_for(10min);
    restart();
    rig.loop.run_for(10min);
    EXPECT_THAT(rig.site.problems(), ElementsAre(IsProblem("rail_missing", "leaf10:1 - dgx05")));
}

TEST_F(Cabling, OfTwoHostsWithTheInstallersNameOneMayBeOff) {
    for (const char* host : {"dgx05", "dgx06"}) {
        for (unsigned rail = 0; rail < 4; ++rail)
            rig.network.rename(fmt::format("{} mlx5_{}", host, rail), fmt::format("ubuntu mlx5_{}", rail));
    }
    rig.bring_up();
    switch_host("dgx05", false, 2s);
    rig.loop.run_for(10min);
    EXPECT_THAT(events_of("rail_missing"), IsEmpty());
}

TEST_F(Cabling, SwappedRailsAndAMovedTrunkAreAcceptedOneByOne) {
    rig.bring_up();
    for (const char* card : {"dgx01 mlx5_1", "dgx01 mlx5_2"}) rig.network.unplug({card});
    rig.network.connect({"dgx01 mlx5_1"}, {"leaf03", 1}, ndr);
    rig.network.connect({"dgx01 mlx5_2"}, {"leaf02", 1}, ndr);
    rig.network.move_cable({"spine01", 7}, {"spine01", 39});
    rig.settle();
    EXPECT_THAT(rig.site.problems(), ElementsAre(IsProblem("cable_moved", "spine01:39"),
                                                 IsProblem("rail_on_wrong_leaf", "2 rails")));

    EXPECT_THAT(ctl({"accept", "fabric", "leaf09"}), HasSubstr("nothing is amiss with"));
    EXPECT_THAT(ctl({"accept", "fabric", "--dry-run"}), HasSubstr("Would accept 3 changes"));
    EXPECT_THAT(ctl({"accept", "fabric", "SPINE01:39"}), HasSubstr("Accepted 1 change"));
    EXPECT_THAT(rig.site.problems(),
                ElementsAre(IsProblem("rail_on_wrong_leaf", "expected leaf02:1 - dgx01 mlx5_1")));
    EXPECT_THAT(events_of("fabric_accepted"), ElementsAre(HasSubstr("alice accepted cable moved")));
}

TEST_F(Cabling, WhatAPersonHasTakenOutMayBeMissing) {
    rig.bring_up();
    ctl({"link", "disable", "spine02"});
    ctl({"link", "disable", "dgx02 mlx5_0"});
    ctl({"link", "drain", "leaf04:9"});
    rig.network.unplug({"leaf04", 9});
    rig.settle();
    EXPECT_EQ(exit_status({"status"}), 0);
}

TEST_F(Cabling, ASavedTopologyIsThePlanAndAcceptingAmendsIt) {
    rig.bring_up();
    const std::filesystem::path plan = rig.site.files().write("plan.topo", ctl({"topology"}));
    rig.site.crash();
    std::filesystem::remove_all(rig.site.files().path() / "state");
    unplug_all("spine04");
    rig.site.set("topology.plan_file=" + plan.native());
    rig.bring_up();
    EXPECT_THAT(rig.site.problems(), ElementsAre(IsProblem("switch_missing", "spine04")));

    ctl({"accept", "fabric"});
    restart();
    EXPECT_THAT(rig.site.problems(), IsEmpty());
    rig.site.files().write("plan.topo", "Switch 8 \"S-1\"\n[1] \"S-2\"[1]\n");
    EXPECT_THAT(ctl({"reload"}), HasSubstr("plan.topo:2"));
    rig.site.files().write("plan.topo", "Switch 8 \"S-1\"\n");
    EXPECT_THAT(ctl({"reload"}), HasSubstr("plan.topo: no cable in it"));
}

class CablingWithASpare : public Cabling {
protected:
    CablingWithASpare() : Cabling(with_spare()) {}
    static sim::Topology with_spare() {
        sim::Topology topology = four_by_four();
        topology.add_switch("spare", 6);
        return topology;
    }
};

TEST_F(CablingWithASpare, AReplacedSwitchIsExpectedWithAllTheOldOnesCables) {
    rig.bring_up();
    unplug_all("spine02");
    rig.settle();
    for (const unsigned leaf : {1U, 2U, 3U})
        rig.network.connect({fmt::format("leaf{:02}", leaf), 4}, {"spare", leaf});
    rig.settle();
    EXPECT_THAT(rig.site.problems(), ElementsAre(IsProblem("trunk_missing", "leaf04:4 - spare:4")));
}

class CablingOfTwoLeaves : public Cabling {
protected:
    CablingOfTwoLeaves() : Cabling(sim::fat_tree({.leaves = 2, .spines = 1, .hosts_per_leaf = 2})) {}
};

TEST_F(CablingOfTwoLeaves, ALeafThatWasMistakenForAnothersReplacementIsNotHeldToItsCables) {
    rig.network.unplug({"leaf02", 3});
    rig.bring_up();
    rig.site.stop();
    for (const char* host : {"gpu001", "gpu003"}) rig.network.unplug({host});
    rig.network.connect({"gpu001"}, {"leaf02", 1});
    rig.bring_up();
    rig.loop.run_for(1min);
    restart();

    rig.network.plug({"leaf02", 3});
    rig.loop.run_for(1min);
    EXPECT_THAT(events_of("cable_moved"), Not(Contains(HasSubstr("spine01"))));
    EXPECT_THAT(ctl({"topology", "check"}), HasSubstr("3 switches"));
}

using CablingOfTwoManagers = ThreeSites;

TEST_F(CablingOfTwoManagers, AStandbyKnowsWhatWasLostAndWhatWasAccepted) {
    share_secret();
    rig.bring_up();
    rig.network.unplug({"leaf03", 3});
    rig.settle();
    ASSERT_TRUE(second.becomes(Role::standby));
    rig.network.unplug({"leaf01", 3});
    rig.settle();
    EXPECT_THAT(ctl(second, {"accept", "fabric"}), HasSubstr("this manager is standby"));
    ctl(first, {"accept", "fabric", "leaf01:3"});
    rig.settle();

    first.crash();
    ASSERT_TRUE(second.becomes(Role::master));
    rig.settle();
    EXPECT_THAT(second.problems(),
                Contains(IsProblem("trunk_missing", "1 cable between switches is missing: leaf03:3")));
}

}  // namespace
}  // namespace weft::test
