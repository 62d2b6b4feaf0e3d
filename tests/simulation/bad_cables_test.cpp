// Cables that go bad, what Weft does about them by itself, and what stops it.
#include "simulation/managers.hpp"
#include "simulation/watched_fabric.hpp"

namespace weft::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::SizeIs;

class BadCables : public WatchedFabric {
protected:
    explicit BadCables(sim::Topology topology = four_by_four()) : WatchedFabric(std::move(topology)) {
        rig.site.set("history.enabled=false");
    }
    void SetUp() override { rig.bring_up(); }

    api::JsonValue cable(const std::string& name) { return ask({"cables", name})["cables"].items().front(); }

    const sim::PortName trunk{"leaf02", 3};
};

TEST_F(BadCables, FiveHundredErrorsASecondTakeATrunkOutWithinSixIntervals) {
    spoil(rig.facing(trunk));
    rig.loop.run_for(6 * 10s);
    EXPECT_FALSE(has_routes(trunk));
    EXPECT_THAT(rig.defects(), IsEmpty());
    EXPECT_THAT(events_of("link_drained"),
                ElementsAre(HasSubstr("leaf02:3 - spine01:2: a BER of up to 2.5e-09 at spine01:2")));
    EXPECT_THAT(rig.site.problems(), ElementsAre(IsProblem("cable_drained", "leaf02:3 - spine01:2")));
    EXPECT_THAT(ctl({"cables", "--limit", "1"}), ContainsRegex("leaf02:3 +spine01:2 +bad, drained"));
    EXPECT_THAT(ctl({"link", "list"}), ContainsRegex("drained .* a BER of"));

    rig.site.crash();
    rig.network.after_each_set([&](const sim::AppliedSet& /*set*/) { EXPECT_FALSE(has_routes(trunk)); });
    rig.bring_up();
    rig.network.after_each_set(nullptr);
}

TEST_F(BadCables, ItComesBackAfterACleanPeriodThatGrowsWithEachRelapse) {
    for (const Duration period : {30min, 120min}) {
        spoil(trunk);
        rig.loop.run_for(1min);
        spoil(trunk, 0);
        rig.loop.run_for(period - 1min);
        EXPECT_FALSE(has_routes(trunk));
        rig.loop.run_for(2min);
        EXPECT_TRUE(has_routes(trunk));
    }
    EXPECT_THAT(events_of("cable_recovered"),
                ElementsAre(HasSubstr("clean for 30m"), HasSubstr("clean for 2h")));
    EXPECT_THAT(rig.site.problems(), IsEmpty());
}

TEST_F(BadCables, TheLongWindowCatchesWhatIsTooSlowForTheShortAndNoiseIsLeftAlone) {
    rig.network.traffic().set_cable_errors(trunk, {.symbol_errors = 1, .rcv_errors = 0});
    rig.network.traffic().set_cable_errors(
        {"leaf03", 4}, {.symbol_errors = 1, .rcv_errors = 0, .fec_corrected = 1'000'000, .per_seconds = 60});
    rig.network.set_counter({"leaf04", 5}, wire::PortCounter::symbol_errors, 1'000'000);
    rig.loop.run_for(20min);
    EXPECT_THAT(events_of("cable_bad"), IsEmpty());
    rig.loop.run_for(30min);
    EXPECT_THAT(events_of("cable_bad"), ElementsAre(AllOf(HasSubstr("leaf02:3"), HasSubstr("spans of 10m"))));
    EXPECT_EQ(cable("leaf03:4")["health"].text(), "suspect");
}

TEST_F(BadCables, RecoveriesUncorrectableBlocksAndSlowFlapsAreFaultsToo) {
    rig.network.traffic().set_cable_errors(
        trunk, {.symbol_errors = 0, .rcv_errors = 0, .recoveries = 1, .per_seconds = 5});
    rig.network.traffic().set_cable_errors(
        {"leaf03", 4}, {.symbol_errors = 0, .rcv_errors = 0, .fec_uncorrectable = 100'000});
    rig.network.traffic().set_cable_errors({"leaf01", 4},
                                           {.symbol_errors = 0, .rcv_errors = 0, .fec_uncorrectable = 50});
    rig.loop.run_for(6min);
    EXPECT_FALSE(has_routes({"leaf03", 4}));
    for (int time = 0; time < 3; ++time) {
        rig.loop.run_for(20min);
        rig.flap({"leaf04", 5}, 1);
    }
    rig.settle();
    EXPECT_THAT(events_of("link_drained"),
                ElementsAre(HasSubstr("leaf02:3 - spine01:2: error recoveries"),
                            ContainsRegex("a BER of up to [^ ]* at leaf03:4"),
                            HasSubstr("leaf04:5 - spine03:4: it went down 3 times in a day")));
    EXPECT_EQ(cable("leaf01:4")["health"].text(), "suspect");
}

TEST_F(BadCables, APersonsDisableAndTheBounceAfterABootAreNoFlaps) {
    for (int time = 0; time < 4; ++time) {
        for (const char* name : {"leaf02:3", "spine04"}) ctl({"link", "disable", name});
        rig.network.reboot("gpu005");
        rig.loop.run_for(22s);
        rig.flap({"gpu005"}, 1);
        for (const char* name : {"leaf02:3", "spine04"}) ctl({"link", "enable", name});
        rig.loop.run_for(30min);
    }
    EXPECT_THAT(events_of("cable_bad"), IsEmpty());
}

TEST_F(BadCables, OneThatLosesItsLanesWhileDrainedStaysDrained) {
    spoil(trunk);
    rig.loop.run_for(1min);
    spoil(trunk, 0);
    rig.network.retrain(trunk, wire::parse_link_rate("1xHDR").value());
    rig.network.retrain({"gpu005"}, wire::parse_link_rate("4xSDR").value());
    rig.loop.run_for(40min);
    EXPECT_FALSE(has_routes(trunk));
    EXPECT_EQ(cable("leaf02:3")["reason"].text(), "it runs at 1xHDR, not 4xHDR");
    EXPECT_EQ(cable("gpu005")["health"].text(), "suspect");
}

TEST_F(BadCables, ACounterThatIsStuckAtItsTopIsNotClean) {
    sim::Topology narrow = four_by_four();
    for (auto& node : narrow.nodes) node.model.counters = sim::CounterGeneration::extended_data;
    Rig old{narrow};
    old.bring_up();
    Site observer{old.loop, old.network, {"gpu008"}};
    observer.only_observe();
    observer.set("counters.enabled=true");
    observer.set("history.enabled=false");
    ASSERT_TRUE(observer.becomes(sm::Role::observing));
    old.network.traffic().set_cable_errors(trunk, {500, 0});
    old.loop.run_for(1h);
    EXPECT_THAT(observer.problems(), Contains(IsProblem("bad_cable", "leaf02:3")));
}

TEST_F(BadCables, ALeafKeepsHalfOfItsUplinksAndTheWorstGoFirst) {
    for (const unsigned port : {3U, 4U}) spoil({"leaf02", port}, 50);
    rig.loop.run_for(1min);
    spoil({"leaf02", 5}, 50'000);
    rig.loop.run_for(1min);
    EXPECT_FALSE(has_routes({"leaf02", 3}));
    EXPECT_TRUE(has_routes({"leaf02", 4}));
    EXPECT_FALSE(has_routes({"leaf02", 5}));
    EXPECT_THAT(
        events_of("drain_prevented"),
        ElementsAre(AllOf(
            HasSubstr(
                "leaf02:4 - spine02:2 is back in use, since leaf02 would keep less than 50% of its uplinks"),
            HasSubstr("a BER of"))));
    EXPECT_THAT(rig.site.problems(), Contains(IsProblem("bad_cable", "leaf02:4")));

    rig.network.unplug({"leaf02", 6});
    rig.settle();
    EXPECT_TRUE(has_routes({"leaf02", 3}));
}

TEST_F(BadCables, AnUplinkThatDoesNotBecomeActiveIsNoPartOfALeafsHalf) {
    const sim::PortName stuck{"leaf02", 6};
    rig.network.unplug(stuck);
    rig.network.keep_from_activation(stuck, true);
    rig.network.plug(stuck);
    rig.settle();
    spoil({"leaf02", 3}, 50'000);
    spoil({"leaf02", 4}, 50);
    rig.loop.run_for(1min);
    EXPECT_FALSE(has_routes({"leaf02", 3}));
    EXPECT_TRUE(has_routes({"leaf02", 4}));
}

TEST_F(BadCables, FlapDampingObeysTheSameGuards) {
    for (const unsigned port : {3U, 4U, 5U}) rig.flap({"leaf02", port}, 4);
    EXPECT_FALSE(has_routes({"leaf02", 3}));
    EXPECT_FALSE(has_routes({"leaf02", 4}));
    EXPECT_TRUE(has_routes({"leaf02", 5}));
    EXPECT_THAT(events_of("drain_prevented"),
                testing::Contains(AllOf(HasSubstr("leaf02:5 - spine03:2"), HasSubstr("went down 4 times"))));
}

TEST_F(BadCables, APersonsHoldOutlastsTheVerdictAndEnableEndsBoth) {
    spoil(trunk);
    rig.loop.run_for(1min);
    ctl({"link", "drain", "leaf02:3"});
    spoil(trunk, 0);
    rig.loop.run_for(35min);
    ASSERT_THAT(events_of("cable_recovered"), SizeIs(1));
    EXPECT_FALSE(has_routes(trunk));

    spoil(trunk);
    rig.loop.run_for(1min);
    spoil(trunk, 0);
    EXPECT_THAT(ctl({"link", "enable", "leaf02:3"}), HasSubstr("Done"));
    rig.loop.run_for(1min);
    EXPECT_TRUE(has_routes(trunk));
}

TEST_F(BadCables, AHostsLinkIsReportedAndStaysUp) {
    spoil({"gpu003"});
    rig.loop.run_for(1min);
    EXPECT_THAT(rig.site.problems(), ElementsAre(IsProblem("bad_host_cable", "leaf02:1 - gpu003")));
    EXPECT_THAT(rig.site.manager().link_holds(), IsEmpty());
    EXPECT_THAT(rig.defects(), IsEmpty());
}

TEST_F(BadCables, AHostThatRebootsOverAndOverDoesNotFlap) {
    for (int time = 0; time < 6; ++time) {
        rig.network.reboot("gpu003");
        rig.loop.run_for(time < 4 ? 5s : 11min);
    }
    EXPECT_THAT(events_of("link_flapping"), IsEmpty());
    EXPECT_THAT(rig.site.problems(), IsEmpty());
}

TEST_F(BadCables, WithAutoDrainOffTheyAreOnlyReported) {
    rig.site.set("links.auto_drain=false");
    restart();
    spoil(trunk);
    rig.loop.run_for(1min);
    EXPECT_TRUE(has_routes(trunk));
    EXPECT_THAT(ctl({"cables", "leaf02:3"}),
                AllOf(HasSubstr("bad, in use"), HasSubstr("links.auto_drain is false")));
}

TEST_F(BadCables, AVerdictFollowsTheSerialNumberAndANewCableStartsAfresh) {
    const std::string serial{cable("leaf02:3")["from"]["module"]["serial"].text()};
    spoil(trunk);
    rig.loop.run_for(1min);
    spoil(trunk, 0);
    rig.network.move_cable(trunk, {"leaf02", 7});
    rig.network.move_cable({"spine01", 2}, {"spine01", 5});
    rig.network.connect(trunk, {"spine01", 2});
    rig.loop.run_for(30s);

    EXPECT_TRUE(has_routes(trunk));
    EXPECT_FALSE(has_routes({"leaf02", 7}));
    EXPECT_THAT(ctl({"cables", serial}),
                AllOf(HasSubstr("leaf02:7 - spine01:5, at"), HasSubstr("leaf02:3 - spine01:2 is bad")));
    EXPECT_THAT(cable("leaf02:3")["history"].items(), IsEmpty());
}

TEST_F(BadCables, AVerdictDoesNotPassToTheOtherLinkOfATwinPortModule) {
    const sim::PortName twin{"leaf02", 4};
    rig.network.make_twins(trunk, twin);
    restart();
    rig.loop.run_for(2min);
    spoil(trunk);
    rig.loop.run_for(1min);
    ASSERT_FALSE(has_routes(trunk));
    rig.network.unplug(trunk);
    rig.loop.run_for(20min);

    EXPECT_THAT(events_of("cable_recognised"), IsEmpty());
    EXPECT_TRUE(has_routes(twin));
}

TEST_F(BadCables, ModulesAreReadByGetsThatClearNothing) {
    rig.network.set_module(trunk, 85, 500);
    rig.network.unplug({"leaf03", 4});
    rig.loop.run_for(20min);
    EXPECT_THAT(ctl({"cables", "leaf02:3"}),
                AllOf(ContainsRegex("Temperature +85.0 C +45.0 C"),
                      ContainsRegex("Light received +-3.0 dBm +0.0 dBm"), HasSubstr("27.2012.1010")));
    EXPECT_THAT(rig.site.problems(), Contains(IsProblem("module_alarm", "leaf02:3 (too hot)")));
    EXPECT_THAT(events_of("link_down_reason"),
                ElementsAre("leaf03:4 says why its link went down: cable pulled"));
    EXPECT_THAT(ctl({"cables", "leaf03:4"}), HasSubstr("cable pulled"));

    EXPECT_EQ(rig.network.mads_sent({wire::MadClass::nvidia}),
              rig.network.mads_sent({wire::MadClass::nvidia, wire::Method::get}));
    EXPECT_EQ(rig.network.mads_sent({wire::MadClass::performance, wire::Method::set, wire::FecCounters::id}),
              0);
    EXPECT_EQ(rig.network.register_clears(), 0);
}

TEST_F(BadCables, DevicesThatRefuseOrIgnoreTheRequestsAreSoonLeftAlone) {
    using Kind = sim::Misbehaviour::Kind;
    rig.site.crash();
    for (const sim::Node& node : rig.network.hardware().nodes())
        rig.network.misbehave(node.id, {.kind = node.is_switch() ? Kind::refusing : Kind::silent,
                                        .mad_class = wire::MadClass::nvidia});
    rig.bring_up();
    rig.loop.run_for(1min);
    rig.network.reset_mad_counts();
    rig.loop.run_for(30min);
    EXPECT_EQ(rig.network.mads_sent({wire::MadClass::nvidia}), 0);
    EXPECT_THAT(rig.site.problems(), IsEmpty());
    EXPECT_FALSE(cable("leaf02:3")["from"]["fec"].is_null());
}

// 648 hosts. Spines are on ports 19 to 36 of a leaf.
class ManyBadCables : public BadCables {
protected:
    ManyBadCables() : BadCables(sim::fat_tree({.leaves = 36, .spines = 18, .hosts_per_leaf = 18})) {}

    static sim::PortName nth_trunk(unsigned number) {
        return {fmt::format("leaf{:02}", 1 + (number % 36)), 19 + (number % 17)};
    }
    static std::string spine(unsigned number) { return fmt::format("spine{:02}", number); }
};

TEST_F(ManyBadCables, RebootingEverySpineFourTimesDampsNothing) {
    for (int time = 0; time < 4; ++time) {
        for (unsigned number = 1; number <= 18; ++number) {
            if (time % 2 == 0) {
                rig.network.reboot(spine(number));
                continue;
            }
            const std::vector<sim::PortName> cables = unplug_all(spine(number));
            rig.loop.run_for(1s);
            rig.network.reboot(spine(number));
            for (const sim::PortName& cable : cables) rig.network.plug(cable);
            rig.loop.run_for(1s);
        }
        rig.loop.run_for(5s);
    }
    rig.settle();
    EXPECT_THAT(events_of("link_flapping"), IsEmpty());
    EXPECT_THAT(rig.site.manager().link_holds(), IsEmpty());
    EXPECT_THAT(rig.site.problems(), IsEmpty());
    EXPECT_GT(ask({"route", "rebalance", "--dry-run"})["bandwidth_before_percent"].number(), 60);
}

TEST_F(ManyBadCables, ManyAtOnceStopTheDrainsAndAreAProblem) {
    spoil(nth_trunk(0));
    rig.loop.run_for(11min);
    for (unsigned number = 1; number <= 13; ++number) spoil(nth_trunk(number));
    rig.loop.run_for(1min);
    EXPECT_THAT(rig.site.manager().link_holds(), SizeIs(1));
    EXPECT_THAT(rig.site.problems(), Contains(IsProblem("auto_drain_stopped", "13 cables")));
    EXPECT_THAT(events_of("drain_prevented"), SizeIs(13));

    ctl({"link", "drain", "leaf02:20"});
    EXPECT_THAT(rig.site.manager().link_holds(), SizeIs(14));
    EXPECT_THAT(events_of("auto_drain_resumed"), SizeIs(1));
}

TEST_F(ManyBadCables, ThoseDrainedBeforeTheStopStaySoAndThoseThatAreGoneDoNotCount) {
    for (unsigned leaf = 1; leaf <= 12; ++leaf) spoil({"spine01", leaf});
    rig.loop.run_for(1min);
    spoil({"spine02", 20});
    rig.loop.run_for(1min);
    restart();
    EXPECT_THAT(rig.site.manager().link_holds(), SizeIs(12));
    EXPECT_TRUE(has_routes({"spine02", 20}));

    unplug_all("spine01");
    rig.settle();
    EXPECT_FALSE(has_routes({"spine02", 20}));
    ctl({"accept", "fabric"});
    EXPECT_EQ(ask({"cables"})["bad"].count(), 1);
}

TEST_F(ManyBadCables, TheTotalIsCapped) {
    rig.site.set("links.most_drained_percent=1");
    restart();
    for (unsigned number = 0; number < 8; ++number) spoil(nth_trunk(number));
    rig.loop.run_for(1min);
    EXPECT_THAT(rig.site.manager().link_holds(), SizeIs(6));
    EXPECT_THAT(events_of("drain_prevented"),
                AllOf(SizeIs(2), testing::Each(HasSubstr("6 cables are drained"))));
}

using BadCablesOfTwoManagers = ThreeSites;

TEST_F(BadCablesOfTwoManagers, ADrainOutlastsAFailover) {
    share_secret();
    first.set("counters.enabled=true");
    start_two();
    rig.network.traffic().set_cable_errors({"leaf03", 3}, {500, 0});
    rig.loop.run_for(1min);
    first.crash();
    ASSERT_TRUE(second.becomes(Role::master));
    EXPECT_THAT(rig.network.forwarding_table("leaf03"), Not(Contains(PortNumber{3})));
    EXPECT_THAT(ctl(second, {"cables", "leaf03:3"}), HasSubstr("bad, drained"));
}

}  // namespace
}  // namespace weft::test
