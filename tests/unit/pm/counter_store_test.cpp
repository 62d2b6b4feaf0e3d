// User counters, and what becomes of them and of the totals when the daemon dies.
#include <filesystem>
#include <random>

#include "collector_rig.hpp"
#include "support/await.hpp"
#include "support/scratch.hpp"

namespace weft::test {
namespace {

class CounterStore : public CollectorRig {
protected:
    CounterStore() { crash(); }

    void crash() {
        collector.emplace(loop, dispatcher, Log{}, images, config::CounterSettings{}, state.path());
    }

    void count(PortCounter counter, std::uint64_t events) {
        host_counters(1).count(counter, events);
        for (const unsigned port : {1, 2}) leaf_agent().ports[PortNumber{port}].count(counter, events);
        next_image();
    }

    std::uint64_t user(fabric::PortId id, Counter counter = Counter::symbol_errors) {
        const history::ImagePtr image = finish(loop, collector->user_counters(std::nullopt)).value();
        return image->totals[counter][image->fabric->find_port(id).value()];
    }

    Result<std::size_t> clear(history::Clearing clearing) {
        return finish(loop, collector->clear_user_counters(std::move(clearing)));
    }

    ScratchFolder state;
};

TEST_F(CounterStore, UserCountersSumTheDeltasSinceTheFirstReadingOrTheLastClear) {
    const auto read = [&](std::uint64_t value) {
        host_counters(1).basic[PortCounter::symbol_errors] = value;
        start();
    };
    for (const unsigned value : {1000, 1500, 15, 40}) read(value);
    EXPECT_EQ(user(host(1)), 540);

    EXPECT_EQ(clear({.port = "host1"}), 1U);
    read(65);
    EXPECT_EQ(user(host(1)), 25);
    EXPECT_EQ(total(host(1), Counter::symbol_errors), 1565);
    EXPECT_EQ(host_agent(1).sets, 0);
}

TEST_F(CounterStore, UserCountersClearByPortSwitchAndName) {
    start();
    count(PortCounter::symbol_errors, 5);
    count(PortCounter::rcv_errors, 2);
    history::CounterSet only;
    only.insert(Counter::symbol_errors);

    EXPECT_EQ(clear({.port = "leaf:1", .counters = only}), 1U);
    EXPECT_EQ(user(leaf(1)), 0);
    EXPECT_EQ(user(leaf(1), Counter::rcv_errors), 2);
    EXPECT_EQ(user(leaf(2)), 5);

    EXPECT_EQ(clear({.port = "leaf"}), 3U);
    EXPECT_EQ(user(leaf(2)), 0);
    EXPECT_EQ(user(host(1)), 5);

    EXPECT_EQ(clear({}), 6U);
    EXPECT_EQ(user(host(1)), 0);
    EXPECT_EQ(clear({.port = "leaf:4"}).error().code, ErrorCode::not_found);
    EXPECT_EQ(clear({.virtual_fabric = "nobody"}).error().code, ErrorCode::not_found);
}

TEST_F(CounterStore, TotalsAndUserCountersOutlastACrashWithoutASpike) {
    start();
    count(PortCounter::symbol_errors, 40'000);
    ASSERT_TRUE(clear({}));
    count(PortCounter::symbol_errors, 7);

    crash();
    host_counters(1).count(PortCounter::symbol_errors, 3);
    leaf_agent().ports.clear();
    start();
    EXPECT_EQ(total(host(1), Counter::symbol_errors), 40'010);
    EXPECT_EQ(delta(host(1), Counter::symbol_errors), 0);
    EXPECT_EQ(user(host(1)), 10);
    EXPECT_EQ(total(leaf(1), Counter::symbol_errors), 40'007);
    EXPECT_THAT(collector->problems(), IsEmpty());
}

TEST_F(CounterStore, ACrashAtAnyStepNeitherLowersATotalNorCountsTwice) {
    constexpr unsigned seed = 4;
    std::mt19937 random{seed};
    start(StarFabric{1});
    std::uint64_t truth = 0;
    std::uint64_t shown = 0;
    for (int steps = 0; steps < 60; ++steps) {
        const std::uint64_t events = random() % 200;
        truth += events;
        host_counters(1).count(PortCounter::link_downs, events);
        int taken = 0;
        ASSERT_TRUE(loop.run_until([&] { return taken++ >= steps % 20; }));
        shown = std::max(shown, total(host(1), Counter::link_downs).value());

        crash();
        if (random() % 8 == 0) host_counters(1) = {};
        start(StarFabric{1});
        const std::uint64_t resumed = total(host(1), Counter::link_downs).value();
        ASSERT_GE(resumed, std::exchange(shown, resumed)) << "seed " << seed;
        ASSERT_LE(resumed, truth) << "seed " << seed;
    }
    EXPECT_GT(shown, truth / 2) << "seed " << seed;
}

TEST_F(CounterStore, ADamagedFileIsAWarningAndTheSyncedCopyStandsIn) {
    host_counters(1).count(PortCounter::link_downs, 200);
    start();
    crash();
    std::filesystem::resize_file(state.path() / "counter-totals", 60);
    state.write("user-counters", "weft user-counters 2 0\n");
    start();
    EXPECT_EQ(total(host(1), Counter::link_downs), 200);
    EXPECT_THAT(collector->problems(), ElementsAre(IsProblem("counters_damaged", "later version")));
}

TEST_F(CounterStore, ADiskThatTakesNothingIsAWarningUntilItDoes) {
    start();
    std::filesystem::remove_all(state.path());
    count(PortCounter::symbol_errors, 5);
    EXPECT_THAT(collector->problems(), ElementsAre(IsProblem("counters_unsaved", "counter-totals")));
    EXPECT_FALSE(clear({}));
    EXPECT_EQ(user(host(1)), 5);

    std::filesystem::create_directory(state.path());
    next_image();
    EXPECT_THAT(collector->problems(), IsEmpty());
}

}  // namespace
}  // namespace weft::test
