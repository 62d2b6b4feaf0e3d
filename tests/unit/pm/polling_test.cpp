// What the collector sends, to whom and when.
#include "collector_rig.hpp"
#include "wire/optional_counters.hpp"

namespace weft::test {
namespace {

using Polling = CollectorRig;

TEST_F(Polling, AsksEachAgentItsAbilitiesOnceAndEachActivePortEveryTime) {
    start();
    next_image();
    EXPECT_EQ(leaf_agent().gets[AttributeId::class_port_info], 1);
    EXPECT_EQ(leaf_agent().gets[AttributeId::port_counters], 6);
    EXPECT_EQ(leaf_agent().gets[AttributeId::port_counters_extended], 6);
    EXPECT_FALSE(leaf_agent().ports.contains(PortNumber{0}));
    EXPECT_EQ(host_agent(1).requests, 5 + 4);  // four optional attributes, each probed once
    EXPECT_EQ(devices.last_address.queue_pair, 1);
    EXPECT_EQ(devices.last_address.pkey_index, 3);
    EXPECT_THAT(collector->problems(), IsEmpty());
}

TEST_F(Polling, AsksAnotherManagersPortOnlyWhatItsLikeHasAnswered) {
    StarFabric star{2};
    star[host(2)].capabilities.mask = static_cast<std::uint32_t>(wire::Capability::is_sm);
    host_agent(1).optional = host_agent(2).optional = {wire::xmit_discard_details.id};
    start(star);
    next_image();
    EXPECT_EQ(host_agent(1).gets[wire::xmit_congestion.id], 1);
    EXPECT_EQ(host_agent(2).gets[wire::xmit_congestion.id], 0);
    EXPECT_EQ(host_agent(2).gets[wire::xmit_discard_details.id], 1);
}

TEST_F(Polling, ReadsAnEnhancedPortZero) {
    leaf_agent().ports[PortNumber{0}].count(PortCounter::rcv_packets, 4);
    start(StarFabric{3, true});
    EXPECT_EQ(total(leaf(0), Counter::rcv_packets), 4);
}

TEST_F(Polling, TakesOnlyTheCountersThatAnAgentHas) {
    host_agent(1).unsupported = {AttributeId::class_port_info};
    host_agent(2).capabilities = 0x400;
    host_agent(3).unsupported = {AttributeId::port_counters_extended};
    for (const unsigned number : {1, 2, 3}) host_counters(number).count(PortCounter::xmit_words, 10);
    start();
    next_image();

    for (const unsigned number : {1, 2, 3}) {
        EXPECT_EQ(total(host(number), Counter::xmit_bytes), 40);
        EXPECT_EQ(total(host(number), Counter::unicast_xmit_packets), std::nullopt);
    }
    EXPECT_EQ(total(host(1), Counter::xmit_wait), std::nullopt);
    EXPECT_EQ(total(host(3), Counter::xmit_wait), 0);
    EXPECT_EQ(host_agent(1).gets[AttributeId::port_counters_extended], 0);
    EXPECT_EQ(host_agent(3).gets[AttributeId::port_counters_extended], 1);
}

TEST_F(Polling, TakesOneRequestAPortWhereErrorsHave64Bits) {
    host_agent(1).capabilities2 = 2;
    start();
    const unsigned requests = host_agent(1).requests;
    host_counters(1).count(PortCounter::symbol_errors, 100'000);
    next_image();
    EXPECT_EQ(host_agent(1).requests - requests, 1);
    EXPECT_EQ(total(host(1), Counter::symbol_errors), 100'000);
    EXPECT_EQ(total(host(1), Counter::qp1_dropped), std::nullopt);
    EXPECT_THAT(flags(host(1)), IsEmpty());
}

TEST_F(Polling, ReadsDetailsOfDiscardsOnlyWhenThereWereDiscards) {
    const AttributeId details = wire::xmit_discard_details.id;
    host_agent(1).optional = {details};
    start();
    next_image();
    EXPECT_EQ(host_agent(1).gets[details], 1);
    EXPECT_EQ(total(host(1), Counter::head_of_queue_discards), 0);
    EXPECT_EQ(total(host(2), Counter::head_of_queue_discards), std::nullopt);

    host_counters(1).count(PortCounter::xmit_discards, 1);
    next_image();
    next_image();
    EXPECT_EQ(host_agent(1).gets[details], 2);
}

TEST_F(Polling, GivesUpOnAnAttributeThatIsNeverAnsweredWithoutMakingThePortStale) {
    const AttributeId congestion = wire::xmit_congestion.id;
    leaf_agent().dropped = {congestion};
    start();
    for (int sweep = 0; sweep < 6; ++sweep) {
        EXPECT_THAT(collector->problems(), IsEmpty());
        EXPECT_EQ(total(leaf(1), Counter::xmit_time_congested), std::nullopt);
        next_image();
    }
    EXPECT_EQ(leaf_agent().gets[congestion], 3);
}

TEST_F(Polling, FollowsARedirectionOnceButNotInACircle) {
    const auto to = [](unsigned lid) {
        return wire::ClassPortInfo{.redirect_lid = Lid{lid},
                                   .redirect_pkey = default_partition.as_full(),
                                   .redirect_queue_pair = 1,
                                   .redirect_qkey = mad::general_services_qkey};
    };
    host_agent(1).redirection = to(99);
    devices.agents[Lid{99}].ports[PortNumber{1}].count(PortCounter::link_downs, 200);
    host_agent(2).redirection = to(3);
    host_agent(3).redirection = to(0);
    StarFabric star{3};
    star.set_manager_port(leaf(0));
    start(star);

    EXPECT_EQ(total(host(1), Counter::link_downs), 200);
    EXPECT_EQ(devices.agents[Lid{99}].sets, 1);
    EXPECT_EQ(host_agent(1).requests, 1);
    EXPECT_EQ(host_agent(2).requests, 4);
    EXPECT_THAT(collector->problems(), ElementsAre(IsProblem("counters_stale", "host2 and host3")));
}

TEST_F(Polling, StartsAtOnceAndDoesNotDrift) {
    devices.latency = 7ms;
    const WallTime began = loop.wall_now();
    history::ImagePtr before = start();
    EXPECT_LT(before->end - began, 100ms);
    for (int sweep = 1; sweep <= 30; ++sweep) {
        const history::ImagePtr image = next_image();
        EXPECT_EQ(image->end - image->sweep_duration, began + sweep * 10s);
        EXPECT_EQ(image->start, before->end);
        EXPECT_GT(image->id, before->id);
        before = image;
    }
    EXPECT_EQ(report(leaf(2)).reading.time - report(leaf(1)).reading.time, 14ms);
    EXPECT_EQ(images.images().size(), config::CounterSettings{}.images);
}

TEST_F(Polling, ASilentSwitchIsStaleAndCostsOneRequestASweep) {
    leaf_agent().ports[PortNumber{40}].count(PortCounter::symbol_errors, 3);
    start(StarFabric{40});
    leaf_agent().is_silent = true;
    const unsigned requests_before = leaf_agent().requests;
    next_image();
    EXPECT_EQ(leaf_agent().requests - requests_before, 4);
    next_image();
    EXPECT_EQ(leaf_agent().requests - requests_before, 5);

    EXPECT_THAT(flags(leaf(40)), ElementsAre("stale"));
    EXPECT_EQ(total(leaf(40), Counter::symbol_errors), 3);
    EXPECT_THAT(collector->problems(),
                ElementsAre(IsProblem("counters_stale", "1 node could not be read and are stale: leaf")));
    EXPECT_EQ(collector->problems().front().severity, Problem::Severity::warning);

    leaf_agent().is_silent = false;
    next_image();
    EXPECT_THAT(flags(leaf(40)), IsEmpty());
    EXPECT_THAT(collector->problems(), IsEmpty());
}

TEST_F(Polling, OneSilentPortDoesNotHideTheRestOfItsSwitch) {
    start();
    leaf_agent().silent_ports = {PortNumber{1}};
    next_image();
    EXPECT_THAT(flags(leaf(1)), ElementsAre("stale"));
    EXPECT_THAT(flags(leaf(2)), IsEmpty());
}

TEST_F(Polling, ASwitchThatAnswersForNoPortIsGivenUpOn) {
    for (unsigned port = 1; port <= 40; ++port) leaf_agent().silent_ports.emplace(port);
    start(StarFabric{40});
    EXPECT_EQ(leaf_agent().gets[AttributeId::port_counters_extended], 9);
}

TEST_F(Polling, SilentHostsLeaveTheOthersTheirInterval) {
    collector->configure({.interval = 1s});
    start(StarFabric{200});
    for (unsigned number = 1; number <= 200; number += 20) host_agent(number).is_silent = true;
    for (int sweep = 0; sweep < 3; ++sweep) {
        next_image();
        EXPECT_NEAR(to_seconds(report(host(200)).reading.period), 1, 0.01);
        EXPECT_THAT(collector->problems(), ElementsAre(IsProblem("counters_stale", "10 nodes")));
    }
    EXPECT_LE(devices.most_in_flight, 64);
}

TEST_F(Polling, MoreSilentHostsThanThereIsTimeForTakeTurns) {
    collector->configure({.interval = 1s});
    for (unsigned number = 1; number <= 200; ++number) host_agent(number).is_silent = true;
    start(StarFabric{200});
    for (unsigned number = 1; number <= 200; ++number) host_agent(number).requests = 0;
    EXPECT_LT(next_image()->sweep_duration, 500ms);
    next_image();
    for (unsigned number = 1; number <= 200; ++number) EXPECT_GE(host_agent(number).requests, 1) << number;
}

TEST_F(Polling, AnOverrunIsAWarningAndTheNextSweepKeepsTheBeat) {
    collector->configure({.interval = 1s});
    devices.latency = 40ms;
    const WallTime began = loop.wall_now();
    start(StarFabric{15});
    EXPECT_THAT(collector->problems(), ElementsAre(IsProblem("counters_overrun", "took 1400ms")));

    devices.latency = 1ms;
    const history::ImagePtr image = next_image();
    EXPECT_EQ(image->end - image->sweep_duration, began + 2s);
    EXPECT_THAT(collector->problems(), IsEmpty());
}

TEST_F(Polling, ANewIntervalAppliesWithoutWaitingOutTheOldOne) {
    collector->configure({.interval = 1h});
    const WallTime began = loop.wall_now();
    start();
    loop.run_for(2500ms);
    collector->configure({.interval = 1s, .images = 2});
    for (const Duration due : {2500ms, 3000ms, 4000ms}) {
        const history::ImagePtr image = next_image();
        EXPECT_NEAR(to_seconds(image->end - began), to_seconds(due), 0.01);
    }
    EXPECT_EQ(images.images().size(), 2);
}

TEST_F(Polling, StopsWhenDisabledOrNoLongerMasterAndKeepsItsTotals) {
    host_counters(1).count(PortCounter::link_downs, 200);
    start();
    const unsigned requests = host_agent(1).requests;
    collector->configure({.enabled = false});
    loop.run_for(1min);
    collector->on_snapshot(nullptr);
    collector->configure({});
    loop.run_for(1min);
    EXPECT_EQ(host_agent(1).requests, requests);

    start();
    EXPECT_EQ(total(host(1), Counter::link_downs), 200);
}

TEST_F(Polling, CanBeStoppedOrDestroyedAtAnyStep) {
    for (int steps = 0; steps < 40; ++steps) {
        collector.emplace(loop, dispatcher, Log{}, images, config::CounterSettings{});
        publish(StarFabric{3});
        int taken = 0;
        ASSERT_TRUE(loop.run_until([&] { return taken++ >= steps; }));
        steps % 2 == 0 ? collector.reset() : collector->on_snapshot(nullptr);

        const unsigned requests = leaf_agent().requests;
        const history::ImagePtr last = live();
        loop.run_for(1min);
        EXPECT_EQ(leaf_agent().requests, requests);
        EXPECT_EQ(live(), last);
    }
}

TEST_F(Polling, ARestartReusesNoImageId) {
    const history::ImageId before = start()->id;
    collector.emplace(loop, dispatcher, Log{}, images, config::CounterSettings{});
    EXPECT_GT(start()->id, before);
}

}  // namespace
}  // namespace weft::test
