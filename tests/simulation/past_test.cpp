// Questions about the past get right answers.
#include <filesystem>

#include "archive/event_store.hpp"
#include "base/file.hpp"
#include "base/wall_time.hpp"
#include "simulation/watched_fabric.hpp"

namespace weft::test {
namespace {

using testing::AllOf;
using testing::DoubleNear;

class ThePast : public WatchedFabric {
protected:
    std::string now(Duration shift = {}) const { return format_utc_time(rig.loop.wall_now() + shift); }
    std::filesystem::path history_file() const {
        return rig.site.files().path() / "state/history/history.db";
    }

    sim::PortName uplink_between(const std::string& from, const std::string& to) const {
        const std::string leaf = rig.facing({from}).node;
        return {leaf, rig.network.forwarding_table(leaf).at(rig.network.lid({to}).value()).value()};
    }
    static std::string name_of(const sim::PortName& port) {
        return fmt::format("{}:{}", port.node, *port.port);
    }

    // One counter interval later, an image has just these.
    void count_errors(std::uint64_t count) {
        rig.network.set_counter({"gpu002"}, wire::PortCounter::symbol_errors, errors += count);
    }
    api::JsonValue counted_from(const std::string& from, const std::string& to) {
        return ask({"counters", "gpu002", "--delta", "--from", from, "--to", to});
    }
    std::uint64_t fine_images() { return ask({"history"})["tiers"].items()[1]["images"].count(); }

    std::uint64_t errors = 0;
};

TEST_F(ThePast, AQueryByHostsCoversTheTrunksThatTheirRoutesCrossedThen) {
    rig.bring_up();
    const sim::PortName crossed = uplink_between("gpu003", "gpu005");
    const std::string began = now();
    spoil(crossed);
    spoil({"leaf04", 3});
    rig.loop.run_for(15s);
    const std::vector<std::string> query{"focus", "--hosts", "gpu003,gpu005", "--by", "integrity"};
    EXPECT_THAT(ctl(query), AllOf(HasSubstr(name_of(crossed)), Not(HasSubstr("leaf04"))));

    rig.loop.run_for(10min);
    restart();
    EXPECT_THAT(ctl(query), HasSubstr("No link had errors"));
    std::vector<std::string> over_the_job = query;
    over_the_job.insert(over_the_job.end(), {"--from", began});
    EXPECT_THAT(ctl(over_the_job), AllOf(HasSubstr(name_of(crossed)), Not(HasSubstr("leaf04"))));

    EXPECT_THAT(ctl({"explain", "gpu003", "gpu005"}), Not(HasSubstr(name_of(crossed))));
    EXPECT_THAT(ctl({"explain", "gpu003", "gpu005", "--image", began}), HasSubstr(name_of(crossed)));
    const std::string copy = rig.site.files().path() / "copy.db";
    ctl({"history", "export", copy});
    EXPECT_THAT(ctl({"--history", copy, "explain", "gpu003", "gpu005", "--image", began}),
                HasSubstr(name_of(crossed)));
}

TEST_F(ThePast, AnObserverSaysThatItKnowsNoRoutes) {
    rig.bring_up();
    Site observer{rig.loop, rig.network, {"gpu008"}};
    observer.only_observe();
    observer.set("counters.enabled=true");
    ASSERT_TRUE(observer.becomes(sm::Role::observing));
    rig.settle();
    EXPECT_THAT(weftctl(rig, observer, {"focus", "--hosts", "gpu003,gpu005"}),
                HasSubstr("Not all routes of this time are known"));
}

TEST_F(ThePast, AnIdleTenantHasNoLoadAndABusyOneOnlyItsOwn) {
    rig.site.write_policy(
        "partitions: [{name: idle, pkey: 0x10, full: [gpu004]}, {name: busy, pkey: 0x20, full: [gpu003, "
        "gpu005]}]");
    rig.bring_up();
    rig.network.traffic().add_flow({{"gpu003"}, {"gpu005"}, BitRate::gigabits(150), PKey{0x20}});
    rig.loop.run_for(30s);
    EXPECT_THAT(ctl({"vf", "list"}),
                AllOf(testing::ContainsRegex("idle .* 0.0% +0.0%"), testing::ContainsRegex("busy .* 75.0%")));
    EXPECT_EQ(ask({"vf", "info", "idle"})["statistics"]["injected_bytes_per_second"].number(), 0);
    EXPECT_THAT(ask({"vf", "info", "busy"})["statistics"]["injected_bytes_per_second"].number(),
                DoubleNear(150e9 / 8, 1e7));
    EXPECT_THAT(ctl({"focus", "--virtual-fabric", "idle", "--by", "utilization"}),
                AllOf(HasSubstr("16 shared with others"), Not(HasSubstr("spine"))));
}

TEST_F(ThePast, ATenantIsNotCreditedWithWhatOthersSendToSharedStorageOrSentBeforeTheyWent) {
    rig.site.write_policy(R"(partitions:
      - {name: idle, pkey: 0x10, service_level: 1, full: [gpu004, gpu008]})");
    rig.bring_up();
    ctl({"partition", "create", "busy", "--pkey", "0x20", "--service-level", "1", "--full", "gpu003",
         "gpu008"});
    const std::string began = now();
    rig.network.traffic().add_flow({{"gpu003"}, {"gpu008"}, BitRate::gigabits(150), PKey{0x20}, 1});
    rig.loop.run_for(5min);
    const auto is_idle = testing::ContainsRegex("idle [^\n]* 0.0% +0.0%");
    EXPECT_THAT(ctl({"vf", "list"}), AllOf(is_idle, testing::ContainsRegex("busy [^\n]* 75.0%")));

    ctl({"partition", "delete", "busy"});
    ctl({"partition", "add", "idle", "gpu003"});
    rig.loop.run_for(5min);
    restart();
    EXPECT_THAT(ctl({"vf", "list", "--from", began}), is_idle);
}

TEST_F(ThePast, ANewTenantIsNotCreditedWithWhatItsHostsSentBefore) {
    rig.bring_up();
    const std::string began = now();
    const auto flow = rig.network.traffic().add_flow({{"gpu003"}, {"gpu005"}, BitRate::gigabits(150)});
    rig.loop.run_for(5min);
    rig.network.traffic().remove_flow(flow);
    rig.loop.run_for(30s);
    ctl({"partition", "create", "idle", "--full", "gpu003", "gpu004"});
    rig.loop.run_for(1min);
    EXPECT_THAT(ctl({"vf", "list", "--from", began}), testing::ContainsRegex("idle [^\n]* 0.0% +0.0%"));
}

TEST_F(ThePast, ATenantKeepsItsLoadFromBeforeTheLevelsWereCountedOrChanged) {
    const auto policy = [](unsigned busy, unsigned other) {
        return fmt::format(
            "partitions: [{{name: busy, pkey: 0x20, service_level: {}, full: [gpu003, gpu005]}}, "
            "{{name: other, pkey: 0x30, service_level: {}, full: [gpu004]}}]",
            busy, other);
    };
    rig.site.write_policy(policy(0, 0));
    rig.bring_up();
    auto flow = rig.network.traffic().add_flow({{"gpu003"}, {"gpu005"}, BitRate::gigabits(8), PKey{0x20}});
    for (const unsigned level : {0U, 2U}) {
        rig.loop.run_for(1min);
        const std::string began = now();
        rig.loop.run_for(5min);
        ASSERT_THAT(rig.site.reload(policy(level, 1)), Succeeds());
        rig.network.traffic().remove_flow(flow);
        flow = rig.network.traffic().add_flow(
            {{"gpu003"}, {"gpu005"}, BitRate::gigabits(8), PKey{0x20}, static_cast<std::uint8_t>(level)});
        rig.loop.run_for(2min);
        EXPECT_THAT(
            ask({"vf", "info", "busy", "--from", began})["statistics"]["injected_bytes_per_second"].number(),
            DoubleNear(1e9, 5e7))
            << level;
    }
}

struct ClockStep {
    Duration step;
    Duration lasts;  // until it is set right again
    bool restarts = false;
};

class ThePastAcrossAStep : public ThePast, public testing::WithParamInterface<ClockStep> {};

TEST_P(ThePastAcrossAStep, LosesNothingAndMislabelsNothing) {
    const auto [step, lasts, restarts] = GetParam();
    rig.bring_up();
    std::vector<std::pair<std::string, std::string>> spans;
    const auto live_four_minutes = [&](Duration clock_error) {
        rig.loop.run_for(2min);
        spans.emplace_back(now(-1min - clock_error), now(1min - clock_error));
        count_errors(1U << spans.size());
        rig.loop.run_for(2min);
    };
    for (int times = 0; times < 4; ++times) live_four_minutes({});
    const std::uint64_t images = fine_images();

    rig.loop.run_for(7500ms);  // so that even one second has a sweep in it
    rig.loop.step_wall_clock(step);
    if (restarts) restart();
    lasts == 4min ? live_four_minutes(step) : rig.loop.run_for(lasts);
    rig.loop.step_wall_clock(-step);
    live_four_minutes({});
    restart();

    EXPECT_GE(fine_images(), images + 8);
    for (std::size_t index = 0; index < spans.size(); ++index) {
        const api::JsonValue reply = counted_from(spans[index].first, spans[index].second);
        EXPECT_EQ(reply["counters"]["symbol_errors"].count(), 2U << index) << index;
        EXPECT_THAT(reply["image_seconds"].number(), DoubleNear(150, 31)) << index;
    }
    EXPECT_EQ(counted_from("1d ago", now())["counters"]["symbol_errors"].count(), errors);
}

INSTANTIATE_TEST_SUITE_P(Steps, ThePastAcrossAStep,
                         testing::Values(ClockStep{60 * 24h, 1s}, ClockStep{-60 * 24h, 1s},
                                         ClockStep{14s, 4min}, ClockStep{-14s, 4min},
                                         ClockStep{60 * 24h, 4min}, ClockStep{-10min, 4min},
                                         ClockStep{60 * 24h, 4min, true},
                                         ClockStep{-9000 * 24h, 4min, true}));

TEST_F(ThePast, AfterTheClockIsSetBackForGoodRangesGoByTheNewOne) {
    rig.bring_up();
    rig.loop.run_for(10min);
    count_errors(7);
    rig.loop.run_for(10min);
    rig.loop.step_wall_clock(-15min);
    for (const int minutes : {0, 5}) {
        rig.loop.run_for(1min * minutes);
        EXPECT_EQ(counted_from(fmt::format("{}m ago", 11 + minutes),
                               fmt::format("{}m ago", 9 + minutes))["counters"]["symbol_errors"]
                      .count(),
                  7);
        EXPECT_THAT(counted_from("8m ago", now())["image_covered_seconds"].number(), DoubleNear(490, 31));
    }
}

TEST_F(ThePast, ARestartDoesNotUndoACorrectionOfTheClock) {
    rig.bring_up();
    rig.loop.run_for(30min);
    rig.loop.step_wall_clock(-5min);
    rig.loop.run_for(2min);
    const std::string then = now();
    count_errors(7);
    rig.loop.run_for(2min);
    EXPECT_THAT(events_of("clock_set"), ElementsAre("the clock has been set back by 5m"));
    rig.site.stop();
    rig.loop.run_for(10min);
    rig.bring_up();
    EXPECT_EQ(counted_from(then, now(-13min + 2min))["counters"]["symbol_errors"].count(), 7);
    EXPECT_EQ(counted_from("1d ago", format_utc_time(parse_wall_time(then, {}).value() -
                                                     1min))["counters"]["symbol_errors"]
                  .count(),
              0);
}

TEST_F(ThePast, ImagesOfABootWithAWrongClockGoWhereTheyBelongOnceItIsRight) {
    rig.bring_up();
    rig.loop.run_for(10min);
    rig.site.stop();
    rig.loop.run_for(1h);
    rig.loop.step_wall_clock(-3000 * 24h);
    rig.bring_up();
    count_errors(7);
    rig.loop.run_for(3min);
    rig.loop.step_wall_clock(3000 * 24h);
    rig.loop.run_for(3min);
    EXPECT_EQ(counted_from("7m ago", "5m ago")["counters"]["symbol_errors"].count(), 7);
}

TEST_F(ThePast, AHistoryThatWasCutShortIsStillReadAndItsExportSaysSo) {
    rig.bring_up();
    const std::string began = now();
    count_errors(17);
    rig.loop.run_for(1h);
    rig.site.stop();
    std::filesystem::resize_file(history_file(), std::filesystem::file_size(history_file()) - 4096);
    rig.bring_up();

    EXPECT_THAT(rig.site.problems(), ElementsAre(IsProblem("history_damaged", "damaged-1.db")));
    EXPECT_EQ(counted_from(began, "30m ago")["counters"]["symbol_errors"].count(), 17);
    const std::string copy = rig.site.files().path() / "copy.db";
    const ctl::Outcome exported = run_weftctl(rig, rig.site, {"history", "export", copy});
    EXPECT_EQ(exported.status, ctl::ExitStatus::refused);
    EXPECT_THAT(exported.err, HasSubstr("has all that is sound"));
    for (const std::string& file : {copy, (history_file().parent_path() / "damaged-1.db").native()})
        EXPECT_EQ(ask({"--history", file, "counters", "gpu002", "--delta", "--from",
                       began})["counters"]["symbol_errors"]
                      .count(),
                  17);
}

TEST_F(ThePast, EventsOutlastARestartAndAreFoundByTime) {
    rig.bring_up();
    rig.network.unplug({"gpu004"});
    rig.loop.run_for(1h);
    rig.network.unplug({"gpu006"});
    rig.settle();
    const std::uint64_t last = ask({"events"})["next"].count();
    restart();
    rig.network.plug({"gpu004"});
    rig.settle();

    EXPECT_THAT(ctl({"events", "--from", "2h ago", "--to", "30m ago"}),
                AllOf(HasSubstr("gpu004"), Not(HasSubstr("gpu006"))));
    EXPECT_THAT(ctl({"events", "--after", std::to_string(last)}),
                AllOf(HasSubstr("link up: leaf02:2 - gpu004"), Not(HasSubstr("link down"))));
    EXPECT_EQ(ask({"events", "--kind", "link_down"})["events"].items()[0]["ports"].items()[1]["guid"].text(),
              rig.guid({"gpu004"}));
}

TEST_F(ThePast, EventsThatHaveLeftTheMemoryAreReadFromTheDisk) {
    rig.bring_up();
    rig.site.crash();
    {
        Events events{rig.loop, Log{}};
        const archive::EventStore store{rig.loop, events, rig.site.files().path() / "state"};
        events.record({.kind = "drift",
                       .message = "long ago",
                       .ports = {{"leaf", Guid{0xabc}, Lid{1}, PortNumber{17}}}});
        // All at once, before the disk has any.
        for (std::size_t count = 0; count < Events::most_kept; ++count)
            events.record({.kind = "trap", .message = "since"});
        rig.loop.run_for(1s);
        EXPECT_EQ(events.latest().size(), Events::most_kept);
    }
    rig.bring_up();
    EXPECT_THAT(ctl({"events", "--kind", "drift"}), HasSubstr("long ago"));
    EXPECT_THAT(ctl({"events", "--ports", "0xabc:17"}), HasSubstr("long ago"));
    EXPECT_THAT(ctl({"events", "--ports", "0xabc:1"}), HasSubstr("No events"));
    const api::JsonValue first = ask({"events", "--after", "0", "--limit", "2"});
    EXPECT_EQ(first["missed"].count(), 0);
    EXPECT_EQ(first["next"].count(), 2);

    rig.site.crash();
    const std::filesystem::path file = rig.site.files().path() / "state/events.db";
    std::string bytes = read_binary_file(file, 1U << 30).value();
    for (const std::size_t page : {10, 60}) bytes.replace(page * 4096, 4096, 4096, '\0');
    rig.site.files().write("state/events.db", bytes.substr(0, bytes.size() - 8192));
    rig.bring_up();
    EXPECT_GT(ask({"events", "--kind", "trap", "--limit", "10000"})["events"].items().size(), 9000);
    EXPECT_THAT(rig.site.problems(), ElementsAre(IsProblem("events_damaged", "events.db.damaged")));
    EXPECT_THAT(ctl({"events", "--kind", "drift"}), HasSubstr("long ago"));
}

TEST_F(ThePast, AnEmptiedFileOfEventsIsSaid) {
    rig.bring_up();
    rig.site.stop();
    rig.site.files().write("state/events.db", "");
    rig.bring_up();
    EXPECT_THAT(rig.site.problems(), ElementsAre(IsProblem("events_damaged", "events.db.damaged")));
}

TEST_F(ThePast, EventsThatCannotBeReadAtTheStartAreNotOverwritten) {
    rig.bring_up();
    rig.network.unplug({"gpu004"});
    rig.settle();
    rig.site.stop();
    const std::filesystem::path file = rig.site.files().path() / "state/events.db";
    std::filesystem::rename(file, file.native() + ".away");
    std::filesystem::create_directory(file);
    rig.bring_up();
    for (const char* host : {"gpu005", "gpu006", "gpu007"}) rig.network.unplug({host});
    rig.settle();
    EXPECT_THAT(rig.site.problems(), ElementsAre(IsProblem("events_not_saved", "")));

    std::filesystem::remove(file);
    std::filesystem::rename(file.native() + ".away", file);
    rig.settle();
    restart();
    EXPECT_THAT(events_of("link_down"), ElementsAre(HasSubstr("gpu004"), HasSubstr("gpu005"),
                                                    HasSubstr("gpu006"), HasSubstr("gpu007")));
}

TEST_F(ThePast, AnObserverNeverPostsOnePortsCountsToAnother) {
    rig.bring_up();
    rig.network.set_counter({"gpu004"}, wire::PortCounter::symbol_errors, 999);
    rig.site.crash();
    Site observer{rig.loop, rig.network, {"gpu008"}};
    observer.only_observe();
    observer.set("counters.enabled=true");
    observer.set("sm.poll_interval=5m");
    ASSERT_TRUE(observer.becomes(sm::Role::observing));
    rig.settle();

    // A manager with no memory gives the two hosts each other's LIDs.
    const Lid third = rig.network.lid({"gpu003"});
    rig.network.set_lid({"gpu003"}, rig.network.lid({"gpu004"}), 0);
    rig.network.set_lid({"gpu004"}, third, 0);
    std::filesystem::remove_all(rig.site.files().path() / "state");
    rig.bring_up();
    ASSERT_EQ(rig.network.lid({"gpu004"}), third);

    const auto total_of = [&](const char* host) {
        return api::JsonValue::parse(weftctl(rig, observer, {"counters", host, "--json"}), 16).value();
    };
    EXPECT_EQ(total_of("gpu003")["status"].text(), "no_response");
    rig.loop.run_for(11min);
    EXPECT_EQ(total_of("gpu003")["status"].text(), "ok");
    EXPECT_EQ(total_of("gpu003")["counters"]["symbol_errors"].count(), 0);
    EXPECT_EQ(total_of("gpu004")["counters"]["symbol_errors"].count(), 999);
}

}  // namespace
}  // namespace weft::test
