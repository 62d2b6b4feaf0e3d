// What the fabric did to a job.
#include "simulation/running_jobs.hpp"

namespace weft::test {
namespace {

using ::testing::AllOf;

std::set<std::string> ends_of(const api::JsonValue& link) {
    return {std::string{link["from"]["name"].text()}, std::string{link["to"]["name"].text()}};
}

TEST_F(RunningJobs, EachRunOfARequeuedOneHasItsOwnReport) {
    ctl({"job", "start", "7", "--hosts", "gpu[013-014]"});
    rig.loop.run_for(5min);
    ctl({"job", "end", "7"});
    ctl({"job", "start", "7", "--hosts", "gpu[015-016]"});
    rig.loop.run_for(1min);
    EXPECT_THAT(ctl({"job", "report", "7"}), HasSubstr("gpu[015-016]"));
    EXPECT_THAT(ctl({"job", "report", "7", "--at", "3m ago"}), HasSubstr("gpu[013-014]"));
    ctl({"job", "end", "7"});
    EXPECT_THAT(ctl({"job", "report", "7", "--at", "3m ago"}), HasSubstr("gpu[013-014]"));
}

TEST_F(RunningJobs, TheReportOfAQuietRunSaysSoDespiteABadCableElsewhere) {
    spoil({"leaf04", 5});
    ctl({"job", "start", "7", "--hosts", "gpu002,gpu005"});
    rig.network.traffic().add_flow(
        {.source = {"gpu002"}, .destination = {"gpu005"}, .rate = BitRate::gigabits(80)});
    rig.loop.run_for(100s);

    const api::JsonValue report = ask({"job", "report", "7"});
    EXPECT_THAT(std::string{report["verdict"].text()}, HasSubstr("did not slow it"));
    EXPECT_EQ(report["total"].count(), 6);
    EXPECT_NEAR(static_cast<double>(report["traffic"]["xmit_bytes"].count()), 1e12, 1e11);
}

TEST_F(RunningJobs, TheReportFindsABadCableLongAfterTheJobAndTheCablesDrainAndARestart) {
    ctl({"job", "start", "7", "--hosts", colliding_ring});
    const sim::PortName bad = uplink_between("gpu003", "gpu009");
    rig.loop.run_for(30s);
    spoil(bad);
    rig.loop.run_for(3min);
    ASSERT_FALSE(has_routes(bad));
    ctl({"job", "end", "7"});
    rig.loop.run_for(30min);
    restart();

    EXPECT_THAT(ctl({"job", "report", "7"}),
                ::testing::StartsWith("The fabric slowed it: " + label(bad) + " - spine"));
    EXPECT_THAT(ctl({"focus", "--job", "7", "--by", "integrity"}),
                AllOf(HasSubstr("Job 7\n"), HasSubstr(label(bad))));
}

TEST_F(RunningJobs, TheReportIsNeverOfAnotherTimeWhenTheClockHasBeenSetBack) {
    rig.loop.run_for(1min);
    ctl({"job", "start", "7", "--hosts", colliding_ring});
    const sim::PortName bad = uplink_between("gpu003", "gpu009");
    spoil(bad);
    rig.loop.run_for(3min);
    spoil(bad, 0);
    ctl({"job", "end", "7"});
    rig.loop.run_for(1min);
    rig.loop.step_wall_clock(-15min);
    rig.loop.run_for(2min);
    EXPECT_THAT(ctl({"job", "report", "7"}), ::testing::StartsWith("The fabric slowed it: " + label(bad)));

    rig.loop.run_for(20min);
    EXPECT_THAT(ctl({"job", "report", "7"}), HasSubstr("is not known: the clock has been set back"));
}

TEST_F(RunningJobs, TheReportOfOneThatRanAcrossAStepOfTheClockHasAllItsTime) {
    rig.loop.run_for(1min);
    ctl({"job", "start", "7", "--hosts", "gpu002,gpu005"});
    rig.network.traffic().add_flow(
        {.source = {"gpu002"}, .destination = {"gpu005"}, .rate = BitRate::gigabits(80)});
    rig.loop.run_for(5min);
    rig.loop.step_wall_clock(-1h);
    rig.loop.run_for(5min);
    ctl({"job", "end", "7"});
    rig.loop.run_for(1min);
    EXPECT_NEAR(static_cast<double>(ask({"job", "report", "7"})["traffic"]["xmit_bytes"].count()), 6e12,
                3e11);
}

TEST_F(RunningJobs, TheReportHasTheOutagesAndJobsFromAfterAStepOfTheClock) {
    rig.loop.run_for(1min);
    ctl({"job", "start", "7", "--hosts", "gpu002,gpu005"});
    const sim::PortName lost = uplink_between("gpu002", "gpu005");
    rig.loop.run_for(1min);
    rig.loop.step_wall_clock(-1h);
    ctl({"job", "start", "8", "--hosts", "gpu[001,003-004,006-008]"});
    rig.loop.run_for(1min);
    ctl({"job", "end", "8"});
    rig.network.unplug(lost);
    rig.loop.run_for(5s);
    rig.network.plug(lost);
    rig.loop.run_for(1min);
    ctl({"job", "end", "7"});

    EXPECT_THAT(ctl({"job", "report", "7"}),
                AllOf(HasSubstr("The fabric slowed it: " + label(lost)), HasSubstr("went down.")));
    EXPECT_THAT(ctl({"job", "list", "--from", "3h ago"}), HasSubstr("\n7 "));
    EXPECT_EQ(ask({"job", "report", "7"})["shared_with"].items().size(), 1);
}

TEST_F(RunningJobs, TheReportOfEvenAShortOneHasItsOwnRoutesAndNotThoseBeforeAndAfter) {
    const std::vector<std::string> hosts{"gpu002", "gpu006", "gpu003", "gpu010"};
    const auto cables_between_them = [&] {
        std::set<std::set<std::string>> cables;
        for (const std::string& from : hosts) {
            for (const std::string& to : hosts) {
                if (from == to) continue;
                const api::JsonValue reply = ask({"explain", from, to});
                for (const api::JsonValue& hop : reply["route"].items()) cables.insert(ends_of(hop));
            }
        }
        return cables;
    };
    const auto plain = cables_between_them();
    for (const Duration length : {Duration{1s}, Duration{2min}}) {
        ctl({"job", "start", "7", "--hosts", "gpu002,gpu006,gpu003,gpu010"});
        const auto own = cables_between_them();
        ASSERT_NE(own, plain);
        rig.loop.run_for(length);
        ctl({"job", "end", "7"});
        rig.loop.run_for(2min);

        const api::JsonValue report = ask({"job", "report", "7", "--limit", "100"});
        EXPECT_THAT(api::list_of(report["links"].items(), ends_of), testing::UnorderedElementsAreArray(own));
    }
}

TEST_F(RunningJobs, TheReportNamesACableThatWasLostUnderIt) {
    ctl({"job", "start", "7", "--hosts", "gpu002,gpu005"});
    const sim::PortName lost = uplink_between("gpu002", "gpu005");
    rig.loop.run_for(30s);
    rig.network.unplug(lost);
    rig.loop.run_for(30s);

    EXPECT_THAT(ctl({"job", "report", "7"}),
                AllOf(HasSubstr("The fabric slowed it: " + label(lost)), HasSubstr("went down.")));
}

TEST_F(RunningJobs, TheReportNamesAHostsLinkThatWasLostAloneOrWithItsLeaf) {
    ctl({"job", "start", "7", "--hosts", "gpu002,gpu005"});
    ctl({"job", "start", "8", "--hosts", "gpu003,gpu013"});
    rig.loop.run_for(30s);
    rig.network.unplug({"gpu005"});
    unplug_all("leaf04");
    rig.loop.run_for(30s);

    EXPECT_THAT(ctl({"job", "report", "7"}),
                ::testing::StartsWith("The fabric slowed it: gpu005 mlx5_0 - leaf02:1 went down."));
    EXPECT_THAT(ctl({"job", "report", "8"}), HasSubstr("went down."));
}

TEST_F(RunningJobs, TheReportExcusesRebootsJustBeforeAndAfterItHoweverOldItIs) {
    const auto reboot = [&] {
        rig.network.unplug({"gpu005"});
        rig.loop.run_for(1s);
        rig.network.plug({"gpu005"});
        rig.loop.run_for(2s);
    };
    rig.loop.run_for(20s);
    reboot();
    ctl({"job", "start", "7", "--hosts", "gpu002,gpu005"});
    rig.loop.run_for(1min);
    ctl({"job", "end", "7"});
    rig.loop.run_for(1s);
    reboot();

    for (const Duration wait : {Duration{20s}, Duration{1h}}) {
        rig.loop.run_for(wait);
        EXPECT_THAT(ctl({"job", "report", "7"}), HasSubstr("did not slow it"));
    }
}

TEST_F(RunningJobs, TheReportBlamesASlowLinkAndNotTheTrunksThatWaitedForIt) {
    rig.network.retrain({"gpu005"}, {wire::Speed::sdr, 4});
    rig.settle();
    ctl({"job", "start", "7", "--hosts", "gpu002,gpu005"});
    rig.network.traffic().add_flow(
        {.source = {"gpu002"}, .destination = {"gpu005"}, .rate = BitRate::gigabits(100)});
    rig.loop.run_for(1min);

    EXPECT_THAT(ctl({"job", "report", "7"}),
                ::testing::StartsWith(
                    "The fabric slowed it: gpu005 mlx5_0 - leaf02:1 ran below its hosts' speed, at 4xSDR."));
}

TEST_F(RunningJobs, TheReportSaysWhenAPortWasNotRead) {
    ctl({"job", "start", "7", "--hosts", "gpu002,gpu005"});
    rig.loop.run_for(20s);
    rig.network.silence("gpu005");
    rig.loop.run_for(20s);

    EXPECT_THAT(ctl({"job", "report", "7"}), Not(HasSubstr("The fabric did not slow it")));
}

TEST_F(RunningJobs, TheReportNamesTheJobThatItWaitedFor) {
    for (const unsigned port : {6, 7, 8}) rig.network.unplug({"leaf01", port});
    rig.settle();
    ctl({"job", "start", "7", "--hosts", "gpu002,gpu005"});
    ctl({"job", "start", "8", "--hosts", "gpu003,gpu009"});
    ctl({"job", "start", "9", "--hosts", "gpu[013-016]"});
    for (const auto& [from, to] : {std::pair{"gpu005", "gpu002"}, {"gpu009", "gpu003"}})
        rig.network.traffic().add_flow(
            {.source = {from}, .destination = {to}, .rate = BitRate::gigabits(200)});
    rig.loop.run_for(1min);
    ctl({"job", "end", "8"});

    EXPECT_THAT(ctl({"job", "report", "7"}),
                AllOf(HasSubstr("The fabric slowed it: packets waited at"),
                      ::testing::ContainsRegex("Shared with +8 \\([0-9] links?\\)\n")));
}

TEST_F(RunningJobs, TheReportOfOneThatNoImageCoversVouchesForNothing) {
    ctl({"job", "start", "7", "--hosts", "gpu002,gpu005"});
    EXPECT_TRUE(ask({"job", "report", "7"})["slowed"].is_null());
    EXPECT_THAT(ctl({"job", "report", "7"}), HasSubstr("is not known"));
}

TEST_F(RunningJobs, ADamagedRecordOfEarlierJobsCostsOnlyTheirReports) {
    ctl({"job", "start", "7", "--hosts", colliding_ring});
    rig.site.stop();
    rig.site.files().write("state/jobs.db", std::string(8192, 'x'));
    rig.bring_up();

    EXPECT_THAT(rig.site.problems(), ElementsAre(IsProblem("jobs_damaged", "jobs.db.damaged")));
    ctl({"job", "end", "7"});
    EXPECT_THAT(ctl({"job", "report", "7"}), HasSubstr(colliding_ring));
}

TEST_F(RunningJobs, AnEmptiedRecordOfEarlierJobsIsSaid) {
    ctl({"job", "start", "7", "--hosts", colliding_ring});
    rig.site.stop();
    rig.site.files().write("state/jobs.db", "");
    rig.bring_up();
    EXPECT_THAT(rig.site.problems(), ElementsAre(IsProblem("jobs_damaged", "jobs.db.damaged")));
}

}  // namespace
}  // namespace weft::test
