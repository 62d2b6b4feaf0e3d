// Totals never fall or spike, whatever happens to the hardware's counters.
#include <random>

#include "collector_rig.hpp"

namespace weft::test {
namespace {

using Totals = CollectorRig;
using OnClear = ScriptedAgent::OnClear;

TEST_F(Totals, StartAtTheFirstReadingWhichHasNoRate) {
    host_counters(1).count(PortCounter::symbol_errors, 7);
    host_counters(1).count(PortCounter::xmit_words, 1ULL << 40);
    start();
    EXPECT_EQ(total(host(1), Counter::symbol_errors), 7);
    EXPECT_EQ(total(host(1), Counter::xmit_bytes), 4ULL << 40);
    EXPECT_EQ(delta(host(1), Counter::xmit_bytes), 0);
    EXPECT_EQ(report(host(1)).per_second[Counter::xmit_bytes], std::nullopt);
    EXPECT_THAT(flags(host(1)), ElementsAre("first_reading"));

    host_counters(1).count(PortCounter::xmit_words, 37'500'000'000);
    next_image();
    EXPECT_NEAR(report(host(1)).xmit_utilization_percent.value(), 60, 0.01);
    EXPECT_THAT(flags(host(1)), IsEmpty());
    EXPECT_EQ(host_agent(1).sets, 0);
}

TEST_F(Totals, CarryOnThroughSomeoneElsesClear) {
    host_counters(1).basic[PortCounter::rcv_errors] = 1500;
    host_counters(1).basic[PortCounter::symbol_errors] = 9;
    start();
    host_counters(1).basic[PortCounter::rcv_errors] = 15;
    next_image();
    EXPECT_EQ(total(host(1), Counter::rcv_errors), 1515);
    EXPECT_EQ(total(host(1), Counter::symbol_errors), 9);
    EXPECT_THAT(flags(host(1)), ElementsAre("unexpected_clear"));

    host_counters(1).basic[PortCounter::rcv_errors] = 40;
    next_image();
    EXPECT_EQ(delta(host(1), Counter::rcv_errors), 25);
    EXPECT_THAT(flags(host(1)), IsEmpty());
}

TEST_F(Totals, OutgrowANarrowCounterAndClearOnlyThatOne) {
    host_counters(1).count(PortCounter::symbol_errors, 5);
    start();
    for (int sweep = 0; sweep < 20; ++sweep) {
        host_counters(1).count(PortCounter::link_downs, 100);
        host_counters(1).count(PortCounter::xmit_wait, 2'000'000'000);
        next_image();
        EXPECT_THAT(flags(host(1)), IsEmpty());
    }
    EXPECT_EQ(total(host(1), Counter::link_downs), 2000);
    EXPECT_EQ(total(host(1), Counter::xmit_wait), 40'000'000'000);
    EXPECT_EQ(host_counters(1).basic[PortCounter::symbol_errors], 5);
}

TEST_F(Totals, FlagASaturatedReadingAndRecover) {
    start();
    host_counters(1).count(PortCounter::symbol_errors, 100'000);
    next_image();
    EXPECT_EQ(total(host(1), Counter::symbol_errors), 65'535);
    EXPECT_THAT(flags(host(1)), ElementsAre("saturated"));

    host_counters(1).count(PortCounter::symbol_errors, 10);
    next_image();
    EXPECT_EQ(total(host(1), Counter::symbol_errors), 65'545);
    EXPECT_THAT(flags(host(1)), IsEmpty());
}

TEST_F(Totals, CountNothingTwiceWhenAClearIsNotConfirmed) {
    host_agent(1).on_clear = OnClear::refuse;
    host_agent(2).on_clear = OnClear::ignore;
    host_agent(3).on_clear = OnClear::obey_without_answer;
    for (const unsigned number : {1, 2, 3}) host_counters(number).count(PortCounter::rcv_errors, 50'000);
    start();
    for (const unsigned number : {1, 2, 3}) {
        EXPECT_THAT(flags(host(number)), ElementsAre("first_reading", "clear_failed"));
        host_counters(number).count(PortCounter::rcv_errors, 3);
    }
    next_image();
    for (const unsigned number : {1, 2, 3}) {
        EXPECT_EQ(total(host(number), Counter::rcv_errors), 50'003) << "host" << number;
        EXPECT_FALSE(report(host(number)).reading.unexpected_clear);
    }
}

TEST_F(Totals, StayFlaggedAtTheTopWhereClearsAreNotAllowed) {
    collector->allow_clears(false);
    host_counters(1).count(PortCounter::link_downs, 300);
    start();
    next_image();
    EXPECT_EQ(total(host(1), Counter::link_downs), 255);
    EXPECT_THAT(flags(host(1)), ElementsAre("saturated"));
    EXPECT_EQ(host_agent(1).sets, 0);
}

TEST_F(Totals, StickAtTheTopOf64BitsInsteadOfWrapping) {
    host_counters(1).extended[PortCounter::rcv_words] = UINT64_MAX - 1;
    start();
    host_counters(1).extended[PortCounter::rcv_words] = 5;
    next_image();
    EXPECT_EQ(total(host(1), Counter::rcv_bytes), UINT64_MAX);
}

TEST_F(Totals, FollowPortsThatSwapLidsEvenDuringASweep) {
    host_counters(1).count(PortCounter::xmit_packets, 10);
    host_counters(2).count(PortCounter::xmit_packets, 9000);
    start();
    std::swap(host_agent(1), host_agent(2));
    const unsigned requests_before = host_agent(1).requests;
    ASSERT_TRUE(loop.run_until([&] { return host_agent(1).requests > requests_before; }));
    StarFabric swapped{3};
    std::swap(swapped[host(1)].lid, swapped[host(2)].lid);
    publish(swapped);

    next_image();
    EXPECT_THAT(flags(host(1)), ElementsAre("stale"));
    next_image();
    EXPECT_THAT(flags(host(1)), IsEmpty());
    EXPECT_EQ(total(host(1), Counter::xmit_packets), 10);
    EXPECT_EQ(total(host(2), Counter::xmit_packets), 9000);
}

TEST_F(Totals, WaitForAPortThatLeavesAndReturnsRebooted) {
    host_counters(3).count(PortCounter::rcv_packets, 1000);
    start();
    publish(StarFabric{2});
    next_image();
    EXPECT_THAT(flags(leaf(3)), ElementsAre("stale"));
    next_image();

    host_counters(3) = {};
    host_counters(3).count(PortCounter::rcv_packets, 60);
    publish(StarFabric{3});
    next_image();
    EXPECT_EQ(total(host(3), Counter::rcv_packets), 1060);
    EXPECT_NEAR(report(host(3)).per_second[Counter::rcv_packets].value(), 2, 0.01);
}

TEST_F(Totals, DoNotJumpWhenADeviceGainsExtendedCounters) {
    host_agent(1).capabilities = 0;
    host_counters(1).basic[PortCounter::xmit_packets] = 100;
    host_counters(1).extended[PortCounter::xmit_packets] = 1ULL << 50;
    start();
    host_agent(1).is_silent = true;
    next_image();
    host_agent(1).is_silent = false;
    host_agent(1).capabilities = 0x200;
    next_image();
    host_counters(1).count(PortCounter::xmit_packets, 5);
    next_image();
    EXPECT_EQ(total(host(1), Counter::xmit_packets), 105);
}

TEST_F(Totals, ShareWhatDidNotChangeWithTheImageBefore) {
    host_counters(1).count(PortCounter::symbol_errors, 7);
    const history::ImagePtr first = start();
    const history::ImagePtr second = next_image();
    EXPECT_EQ(second->fabric, first->fabric);
    EXPECT_EQ(second->totals[Counter::symbol_errors].bytes_beyond(first->totals[Counter::symbol_errors]), 0);
}

class TotalsUnderFaults : public CollectorRig, public testing::WithParamInterface<unsigned> {};

TEST_P(TotalsUnderFaults, AreTheSumOfTheDeltasAndNeverAboveTheTruth) {
    std::mt19937 random{GetParam()};
    start();
    std::uint64_t truth = 0;
    std::uint64_t sum_of_deltas = 0;
    for (int sweep = 0; sweep < 100; ++sweep) {
        if (random() % 10 == 0) host_counters(1) = {};
        const std::uint64_t events = random() % 150;
        truth += events;
        host_counters(1).count(PortCounter::link_downs, events);
        host_agent(1).is_silent = random() % 8 == 0;
        host_agent(1).on_clear = static_cast<OnClear>(random() % 4);
        next_image();

        sum_of_deltas += delta(host(1), Counter::link_downs).value_or(0);
        ASSERT_EQ(total(host(1), Counter::link_downs), sum_of_deltas) << "seed " << GetParam();
        ASSERT_LE(sum_of_deltas, truth) << "seed " << GetParam();
    }
    EXPECT_GT(sum_of_deltas, truth / 2) << "seed " << GetParam();
}

INSTANTIATE_TEST_SUITE_P(Seeds, TotalsUnderFaults, testing::Range(0U, 8U));

}  // namespace
}  // namespace weft::test
