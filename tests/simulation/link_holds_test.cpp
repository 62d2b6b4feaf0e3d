// Draining, disabling, damping and rebalancing, as an administrator does them with weftctl.
#include <random>

#include "simulation/host.hpp"

namespace weft::test {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;

// Hosts are on ports 1 and 2 of a leaf, spines on 3 to 5. A spine has the leaves on 1 to 4.
sim::Topology tree_with_aggregation_node() {
    sim::Topology topology = sim::fat_tree({.leaves = 4, .spines = 3, .hosts_per_leaf = 2});
    const Guid chassis = topology.node("spine03").system_guid;
    topology.add_host("aggregator").system_guid = chassis;
    topology.connect({"aggregator"}, {"spine03"});
    return topology;
}

class Holds : public ::testing::Test {
protected:
    void SetUp() override { rig.bring_up(); }

    std::string link(const char* verb, const std::string& port) { return weftctl(rig, {"link", verb, port}); }

    // The LIDs that the switch sends out by this port.
    std::size_t routes_by(const sim::PortName& port) const {
        return std::ranges::count(rig.network.forwarding_table(port.node), PortNumber{port.port.value()});
    }
    std::size_t routes_over(const sim::PortName& end) const {
        return routes_by(end) + routes_by(rig.facing(end));
    }
    std::size_t routes_into(const std::string& spine) const {
        std::size_t count = 0;
        for (unsigned port = 1; port <= 4; ++port) count += routes_by(rig.facing({spine, port}));
        return count;
    }
    bool is_active(const sim::PortName& port) const {
        return rig.network.port_info(port).state == wire::PortState::active;
    }
    bool is_disabled(const sim::PortName& port) const {
        return rig.network.port_info(port).physical_state == wire::PhysicalState::disabled;
    }

    void restart() {
        rig.site.crash();
        rig.bring_up();
    }

    void expect_all_as_new() {
        rig.settle();
        EXPECT_THAT(rig.defects(), IsEmpty());
        EXPECT_THAT(rig.site.problems(), IsEmpty());
        EXPECT_THAT(rig.site.manager().link_holds(), IsEmpty());
    }

    Rig rig{tree_with_aggregation_node()};
};

TEST_F(Holds, ADrainedCableStaysUpAndIdleUntilItsRoutesComeBack) {
    ASSERT_GT(routes_over({"leaf02", 3}), 0);
    EXPECT_THAT(link("drain", "leaf02:3"), HasSubstr("Done: drain leaf02:3 - spine01:2"));
    EXPECT_EQ(routes_over({"leaf02", 3}), 0);
    EXPECT_TRUE(is_active({"leaf02", 3}));
    EXPECT_THAT(rig.defects(), IsEmpty());
    EXPECT_THAT(weftctl(rig, {"status"}),
                AllOf(HasSubstr("master, healthy"), HasSubstr("spine01:2 (drained)")));
    EXPECT_THAT(weftctl(rig, {"links", "spine01:2"}), HasSubstr("active, drained"));
    EXPECT_THAT(weftctl(rig, {"link", "list"}), ContainsRegex("spine01:2 +drained .* asked by alice"));
    EXPECT_THAT(weftctl(rig, {"events"}), HasSubstr("alice drained leaf02:3"));
    EXPECT_THAT(link("drain", "spine01:2"), HasSubstr("Nothing was left to do"));

    restart();
    rig.network.reboot("spine01");
    rig.settle();
    EXPECT_EQ(routes_over({"leaf02", 3}), 0);
    EXPECT_THAT(link("enable", "spine01:2"), HasSubstr("Done: enable"));
    EXPECT_GT(routes_over({"leaf02", 3}), 0);
    expect_all_as_new();
}

TEST_F(Holds, ADryRunForetellsTheChangeAndWritesNothing) {
    rig.network.reset_mad_counts();
    const std::string foretold = weftctl(rig, {"link", "disable", "leaf02:3", "--dry-run"});
    expect_all_as_new();
    EXPECT_EQ(rig.network.sets_sent(), 0);
    ASSERT_THAT(foretold, AllOf(HasSubstr("Would disable"), HasSubstr("host routes in")));
    EXPECT_THAT(link("disable", "leaf02:3"), HasSubstr(foretold.substr(foretold.rfind(": "))));
}

TEST_F(Holds, ACableGoesDownAtItsNearerEndAndOnlyOnceNothingCrossesIt) {
    bool was_disabled = false;
    rig.network.after_each_set([&](const sim::AppliedSet& /*set*/) {
        if (!is_disabled({"spine01", 2}) || std::exchange(was_disabled, true)) return;
        EXPECT_EQ(routes_over({"leaf02", 3}), 0);
    });
    EXPECT_THAT(link("disable", "leaf02:3"), HasSubstr("Done"));
    rig.network.after_each_set(nullptr);
    EXPECT_TRUE(was_disabled);
    EXPECT_FALSE(is_disabled({"leaf02", 3}));
    EXPECT_THAT(weftctl(rig, {"links", "leaf02:3"}), HasSubstr("down, disabled"));

    restart();
    rig.network.reboot("spine01");
    rig.settle();
    EXPECT_TRUE(is_disabled({"spine01", 2}));
    EXPECT_THAT(rig.defects(), IsEmpty());
    EXPECT_THAT(link("drain", "leaf02:3"), HasSubstr("is disabled; enable it"));
    EXPECT_THAT(link("enable", "leaf02:3"), HasSubstr("Done"));
    EXPECT_TRUE(is_active({"leaf02", 3}));
    expect_all_as_new();
}

TEST_F(Holds, ACableStaysUpWhileASwitchHasNotConfirmedItsRoutes) {
    rig.network.set_loss({"leaf02", 3}, {1, wire::AttributeId::linear_forwarding_table});
    EXPECT_THAT(link("disable", "leaf02:3"), HasSubstr("have not confirmed it: leaf02"));
    EXPECT_TRUE(is_active({"leaf02", 3}));
    rig.network.set_loss({"leaf02", 3}, {});
    rig.loop.run_for(1min);
    EXPECT_TRUE(is_disabled({"spine01", 2}));
}

TEST_F(Holds, ADisabledCableThatIsMovedStaysDown) {
    link("disable", "leaf02:3");
    rig.network.move_cable({"spine01", 2}, {"spine01", 5});
    rig.settle();
    EXPECT_TRUE(is_disabled({"leaf02", 3}));
    link("enable", "leaf02:3");
    EXPECT_THAT(weftctl(rig, {"accept", "fabric"}), HasSubstr("cable_moved"));
    expect_all_as_new();
    EXPECT_TRUE(is_active({"spine01", 5}));
}

TEST_F(Holds, MulticastLeavesADrainedSwitchToo) {
    Host one{rig, "gpu003"};
    Host other{rig, "gpu007"};
    const wire::MemberRecord group = one.join_broadcast(default_partition.as_full()).record();
    other.join_broadcast(default_partition.as_full());
    rig.settle();
    for (const char* spine : {"spine01", "spine02"}) EXPECT_THAT(link("drain", spine), HasSubstr("Done"));
    for (const char* spine : {"spine01", "spine02"}) {
        for (unsigned port = 1; port <= 4; ++port) rig.network.unplug({spine, port});
    }
    EXPECT_EQ(rig.network.multicast({"gpu003"}, group.mlid, group.pkey).copies.count("gpu007"), 1);
}

TEST_F(Holds, AFencedHostNeverGetsAnActiveLink) {
    EXPECT_THAT(link("drain", "gpu005"), HasSubstr("only way to gpu005"));
    EXPECT_THAT(link("disable", "gpu005"), HasSubstr("This cuts gpu005 mlx5_0 off"));
    EXPECT_TRUE(is_disabled({"leaf03", 1}));
    rig.network.after_each_set([&](const sim::AppliedSet& /*set*/) { EXPECT_FALSE(is_active({"gpu005"})); });
    rig.site.crash();
    rig.network.reboot("leaf03");
    rig.bring_up();
    rig.network.after_each_set(nullptr);
    EXPECT_TRUE(is_disabled({"leaf03", 1}));
    EXPECT_THAT(rig.site.problems(), ElementsAre(IsProblem("links_held", "gpu005")));
    EXPECT_THAT(link("enable", "gpu005"), HasSubstr("Done"));
    EXPECT_TRUE(is_active({"gpu005"}));
    expect_all_as_new();
}

TEST_F(Holds, WhatWouldSplitTheFabricIsRefusedByName) {
    EXPECT_THAT(link("disable", "gpu001"), HasSubstr("the manager's own port"));
    EXPECT_THAT(link("drain", "leaf03"), HasSubstr("would cut off gpu005 mlx5_0"));
    link("drain", "leaf03:3");
    link("disable", "leaf03:4");
    for (const char* last : {"leaf03:5", "spine03"}) {
        EXPECT_THAT(link("drain", last),
                    AllOf(HasSubstr("would split"), HasSubstr("leaf03"), HasSubstr("gpu005")));
        EXPECT_THAT(link("disable", last), HasSubstr("would split"));
    }
    EXPECT_EQ(rig.site.manager().link_holds().size(), 2);
    EXPECT_THAT(link("enable", "nobody"), HasSubstr("no port has"));
}

TEST_F(Holds, ADrainedCableIsUsedAfterAllWhileItIsTheOnlyWay) {
    link("drain", "leaf03:3");
    rig.network.unplug({"leaf03", 4});
    rig.network.unplug({"leaf03", 5});
    rig.settle();
    EXPECT_THAT(rig.defects(), IsEmpty());
    EXPECT_THAT(rig.site.problems(), Contains(IsProblem("held_link_in_use", "leaf03:3")));
    rig.network.plug({"leaf03", 5});
    rig.settle();
    EXPECT_EQ(routes_over({"leaf03", 3}), 0);
}

TEST_F(Holds, ADrainedSpineIsReachedOnlyForItselfAndItsAggregationNode) {
    EXPECT_THAT(link("drain", "spine03"), HasSubstr("Done: drain spine03"));
    EXPECT_EQ(routes_into("spine03"), 2);
    EXPECT_THAT(rig.defects(), IsEmpty());
    EXPECT_THAT(rig.site.problems(), ElementsAre(IsProblem("links_held", "spine03")));
    EXPECT_THAT(link("enable", "leaf01:5"), HasSubstr("drained as a whole"));
    link("enable", "spine03");
    expect_all_as_new();
}

TEST_F(Holds, ADisabledSwitchLeavesTheFabricAndComesBackByItsName) {
    link("disable", "leaf04:5");
    EXPECT_THAT(link("disable", "spine03"), HasSubstr("Done"));
    EXPECT_EQ(rig.site.fabric()->switches().size(), 6);
    restart();
    rig.network.reboot("leaf02");
    rig.settle();
    EXPECT_TRUE(is_disabled({"leaf02", 5}));
    EXPECT_EQ(rig.site.fabric()->switches().size(), 6);
    EXPECT_THAT(rig.defects(), IsEmpty());

    EXPECT_THAT(link("enable", "spine03"), HasSubstr("leaf04:5 - spine03:4 stays disabled"));
    EXPECT_TRUE(is_active({"leaf02", 5}));
    EXPECT_FALSE(is_active({"leaf04", 5}));
    link("enable", "leaf04:5");
    expect_all_as_new();
}

TEST_F(Holds, ADisabledSwitchDoesNotComeBackOverACableThatWasUnplugged) {
    rig.network.unplug({"leaf02", 5});
    rig.settle();
    link("disable", "spine03");
    rig.network.plug({"leaf02", 5});
    rig.settle();
    EXPECT_TRUE(is_disabled({"leaf02", 5}));
    EXPECT_EQ(rig.site.fabric()->switches().size(), 6);
    restart();
    link("enable", "spine03");
    expect_all_as_new();
}

TEST_F(Holds, AHostThatIsOffAndWhoseSwitchHasRebootedIsEnabledForGood) {
    link("disable", "gpu007");
    rig.network.unplug({"gpu007"});
    rig.site.crash();
    rig.network.reboot("leaf04");
    rig.bring_up();
    link("enable", "gpu007");
    rig.network.reboot("leaf04");
    rig.settle();
    EXPECT_THAT(rig.site.manager().link_holds(), IsEmpty());
}

TEST_F(Holds, APortThatIsOutOfReachIsEnabledWhenItIsBack) {
    link("disable", "gpu007");
    for (const unsigned port : {3, 4, 5}) rig.network.unplug({"leaf04", port});
    rig.settle();
    EXPECT_THAT(link("enable", "gpu007"), HasSubstr("out of reach"));
    restart();
    for (const unsigned port : {3, 4, 5}) rig.network.plug({"leaf04", port});
    expect_all_as_new();
    EXPECT_TRUE(is_active({"gpu007"}));
}

TEST_F(Holds, OnlyOneEndOfACableIsDisabledEvenWhileThatOneIsOutOfSight) {
    ASSERT_THAT(link("disable", "leaf02:3"), HasSubstr("Done"));
    ASSERT_THAT(link("disable", "spine01"), HasSubstr("Done"));
    rig.settle();
    EXPECT_FALSE(is_disabled({"leaf02", 3}));
    link("enable", "leaf02:3");
    link("enable", "spine01");
    expect_all_as_new();
    EXPECT_TRUE(is_active({"leaf02", 3}));
}

TEST_F(Holds, ADrainThatBecomesADisableLeavesAHostOnItsFormerPortAlone) {
    ASSERT_THAT(link("drain", "spine01:2"), HasSubstr("Done"));
    rig.network.move_cable({"leaf02", 3}, {"leaf02", 6});
    rig.network.move_cable({"leaf02", 1}, {"leaf02", 3});
    rig.settle();
    ASSERT_THAT(link("disable", "spine01:2"), HasSubstr("Done"));
    rig.settle();
    EXPECT_TRUE(is_active({"gpu003"}));
    EXPECT_FALSE(is_active({"spine01", 2}));
}

TEST_F(Holds, AFlappingCableIsKeptOutLongerTheMoreItFlaps) {
    rig.flap({"leaf02", 3}, 3);
    EXPECT_GT(routes_over({"leaf02", 3}), 0);
    rig.flap({"leaf02", 3}, 1);
    EXPECT_TRUE(is_active({"leaf02", 3}));
    EXPECT_EQ(routes_over({"leaf02", 3}), 0);
    EXPECT_THAT(rig.site.problems(), ElementsAre(IsProblem("link_flapping", "leaf02:3")));
    EXPECT_THAT(weftctl(rig, {"links", "leaf02:3"}), HasSubstr("active, damped"));
    EXPECT_THAT(weftctl(rig, {"events", "--kind", "link_flapping"}), HasSubstr("went down 4 times"));

    rig.network.reset_mad_counts();
    rig.flap({"leaf02", 3}, 4);
    EXPECT_EQ(rig.sent(Method::set, wire::AttributeId::linear_forwarding_table), 0);
    rig.loop.run_for(8min);
    EXPECT_EQ(routes_over({"leaf02", 3}), 0);
    rig.loop.run_for(4min);
    EXPECT_GT(routes_over({"leaf02", 3}), 0);
    expect_all_as_new();
}

TEST_F(Holds, EnableForgivesFlappingAndTwoRebootsAreNotFlapping) {
    rig.flap({"leaf02", 3}, 5);
    rig.flap({"gpu007"}, 5);
    EXPECT_THAT(weftctl(rig, {"link", "list"}), ContainsRegex("gpu007 mlx5_0 +flapping .* 5 losses"));
    EXPECT_THAT(link("enable", "leaf02:3"), HasSubstr("Done"));
    EXPECT_THAT(link("enable", "gpu007"), HasSubstr("Done"));
    for (const char* node : {"spine01", "spine01", "leaf03"}) {
        rig.network.reboot(node);
        expect_all_as_new();
    }
}

TEST_F(Holds, DampingNeverSplitsTheFabric) {
    for (const unsigned port : {3, 4, 5}) rig.flap({"leaf02", port}, 5);
    EXPECT_EQ(rig.site.manager().link_holds().size(), 3);
    EXPECT_THAT(rig.defects(), IsEmpty());
}

TEST_F(Holds, RebalancingGivesTheTablesOfAFreshPlan) {
    link("drain", "leaf02:3");
    link("drain", "leaf03:4");
    rig.network.reset_mad_counts();
    const std::string foretold = weftctl(rig, {"route", "rebalance", "--dry-run"});
    EXPECT_THAT(foretold, AllOf(HasSubstr("table block"), HasSubstr("of link speed before")));
    EXPECT_EQ(rig.network.sets_sent(), 0);

    const links::Rebalancing done = finish(rig.loop, rig.site.manager().rebalance(false, "alice")).value();
    EXPECT_GE(rig.sent(Method::set, wire::AttributeId::linear_forwarding_table), done.routes.blocks);
    EXPECT_THAT(foretold, HasSubstr(fmt::format("{} host route", done.routes.host_routes)));
    EXPECT_EQ(routes_over({"leaf02", 3}), 0);
    EXPECT_THAT(rig.defects(), IsEmpty());
    EXPECT_THAT(weftctl(rig, {"route", "rebalance"}), ContainsRegex("Routes changed +none"));
}

TEST(RandomHolds, NeverCutAHostOffAndCanAllBeLifted) {
    for (std::uint64_t seed = 1; seed <= 4; ++seed) {
        SCOPED_TRACE(fmt::format("seed {}", seed));
        Rig rig{sim::random_fabric({.switches = 7, .degree = 4, .seed = seed}), {}, seed};
        rig.bring_up();
        std::mt19937_64 random{seed};
        for (unsigned step = 0; step < 20; ++step) {
            const std::string node = fmt::format("switch{:02}", 1 + random() % 7);
            const std::string port = fmt::format("{}:{}", node, 2 + random() % 4);
            weftctl(rig, {"link", std::array{"drain", "disable", "disable", "enable"}[random() % 4], port});
            if (step % 7 == 6) rig.network.reboot(node);
            rig.loop.run_for(6s);
            ASSERT_THAT(rig.defects(), IsEmpty()) << "step " << step;
            ASSERT_EQ(rig.site.fabric()->host_port_count(), 7) << "step " << step;
        }
        for (const fabric::LinkHold& hold : rig.site.manager().link_holds())
            weftctl(rig, {"link", "enable", hold.port.name});
        rig.settle();
        EXPECT_THAT(rig.site.problems(), IsEmpty());
        EXPECT_EQ(rig.site.fabric()->link_count(), 7 + 14);
    }
}

}  // namespace
}  // namespace weft::test
