// The routes of jobs, as an administrator and a scheduler meet them.
#include "admin/jobs.hpp"

#include "simulation/managers.hpp"
#include "simulation/running_jobs.hpp"
#include "simulation/token_client.hpp"

namespace weft::test {
namespace {

using ::testing::AllOf;

TEST_F(RunningJobs, TheSwitchesHaveItsRoutesWhenStartReturnsAndThePlainOnesAfterItsEnd) {
    ASSERT_EQ(ring_bandwidth(), 0.5);
    EXPECT_EQ(ctl({"job", "start", "7", "--hosts", colliding_ring}),
              "Job 7 has its routes: 4 ports on 1 rail.\n");
    EXPECT_EQ(ring_bandwidth(), 1);
    EXPECT_THAT(rig.defects(), IsEmpty());
    EXPECT_THAT(ctl({"job", "list"}), ::testing::ContainsRegex("\n7 .* alice +4 +gpu002,gpu005"));

    for (int time = 0; time < 2; ++time) EXPECT_EQ(exit_status({"job", "end", "7"}), 0);
    EXPECT_EQ(ring_bandwidth(), 0.5);
    EXPECT_EQ(ctl({"job", "list"}), "There is no job.\n");
    EXPECT_THAT(ctl({"job", "end", "8"}), HasSubstr("there is no job"));
}

TEST_F(RunningJobs, ARestartWritesNoRouteAndABootedFabricGetsThemAgain) {
    ctl({"job", "start", "7", "--hosts", colliding_ring});
    const std::uint64_t before = lft_sets();
    restart();
    EXPECT_EQ(lft_sets(), before);
    EXPECT_THAT(ctl({"job", "list"}), HasSubstr(colliding_ring));

    rig.site.crash();
    for (const char* kind : {"leaf", "spine"}) {
        for (int number = 1; number <= 4; ++number) rig.network.reboot(fmt::format("{}{:02}", kind, number));
    }
    rig.bring_up();
    EXPECT_EQ(ring_bandwidth(), 1);
}

TEST_F(RunningJobs, OneThatWasNeverEndedIsReplacedWhenItsHostsStartAnother) {
    ctl({"job", "start", "7", "--hosts", colliding_ring});
    rig.loop.run_for(30s);
    EXPECT_THAT(ctl({"job", "start", "8", "--hosts", "gpu[009-013]"}),
                ::testing::ContainsRegex("Replaced +7\n"));

    EXPECT_EQ(ask({"job", "list"})["jobs"].items().size(), 1);
    EXPECT_EQ(ask({"job", "list", "--from", "1h ago"})["jobs"].items().size(), 2);
    EXPECT_FALSE(ask({"job", "report", "7"})["job"]["ended"].is_null());
    rig.loop.run_for(30s);
    for (const char* id : {"7", "8"})
        EXPECT_THAT(ctl({"job", "report", id}), AllOf(HasSubstr("Traffic"), Not(HasSubstr("Shared with"))));
}

TEST_F(RunningJobs, UnknownAndAbsentHostsAreNamedAndTheRestIsRouted) {
    rig.network.unplug({"gpu009"});
    rig.settle();
    EXPECT_THAT(ctl({"job", "start", "7", "--hosts", "GPU002,gpu005,nobody,leaf01,gpu003,gpu009,gpu002"}),
                AllOf(HasSubstr("4 ports"), ::testing::ContainsRegex("left out +nobody, leaf01\n"),
                      ::testing::ContainsRegex("Absent for now +gpu009\n")));
    rig.network.plug({"gpu009"});
    rig.settle();
    EXPECT_EQ(ring_bandwidth(), 1);

    EXPECT_THAT(ctl({"job", "start", "8", "--hosts", "nobody"}), HasSubstr("none of these hosts"));
    EXPECT_EQ(exit_status({"job", "start", "8", "--hosts", "gpu[002"}), 1);
    EXPECT_EQ(exit_status({"job", "start", "a b", "--hosts", "gpu002"}), 1);
}

TEST_F(RunningJobs, AHostOfItThatRebootsChangesOnlyItsOwnSwitch) {
    ctl({"job", "start", "7", "--hosts", colliding_ring});
    const std::uint64_t before = lft_sets();
    for (const char* host : {"gpu005", "gpu009"}) {
        rig.network.unplug({host});
        rig.settle();
        rig.network.plug({host});
        rig.settle();
    }
    EXPECT_EQ(lft_sets(), before + 4);
}

TEST_F(RunningJobs, ItKeepsOffADrainedCableAndStaysWholeThroughALossAndARebalance) {
    ctl({"job", "start", "7", "--hosts", colliding_ring});
    const sim::PortName drained = uplink_between("gpu002", "gpu005");
    ctl({"link", "drain", label(drained)});
    EXPECT_FALSE(has_routes(drained));
    EXPECT_EQ(ring_bandwidth(), 1);

    rig.network.unplug(uplink_between("gpu003", "gpu009"));
    rig.settle();
    EXPECT_EQ(ring_bandwidth(), 1);
    EXPECT_EQ(exit_status({"route", "rebalance"}), 0);
    EXPECT_EQ(ring_bandwidth(), 1);
    EXPECT_FALSE(has_routes(drained));
}

TEST_F(RunningJobs, AnExclusivePartitionCountsAsOneOnceItHasSettledUnlessJobsRunWithinIt) {
    const std::uint64_t before = lft_sets();
    ctl({"partition", "create", "acme", "--exclusive", "--full", "gpu[002-005],gpu009,gpu013"});
    EXPECT_EQ(lft_sets(), before);
    EXPECT_EQ(ctl({"job", "list"}), "There is no job.\n");
    rig.loop.run_for(11s);
    EXPECT_THAT(ctl({"job", "list"}),
                ::testing::ContainsRegex(R"(partition:acme .* 6 +gpu\[002-005,009,013\])"));
    EXPECT_GT(lft_sets(), before);

    const std::uint64_t laid_out = lft_sets();
    restart();
    EXPECT_EQ(lft_sets(), laid_out);

    ctl({"job", "start", "7", "--hosts", "gpu[002-003]"});
    rig.loop.run_for(1min);
    EXPECT_THAT(ctl({"job", "list"}), Not(HasSubstr("acme")));
    ctl({"job", "end", "7"});
    rig.loop.run_for(11s);
    EXPECT_THAT(ctl({"job", "list"}), HasSubstr("acme"));
}

TEST_F(RunningJobs, ATenantLearnsNothingOfThem) {
    ctl({"job", "start", "7", "--hosts", colliding_ring});
    const TokenClient tenant = TokenClient::made_at(rig, rig.site, {"acme", "--role", "tenant"});
    for (const char* id : {"7", "8"})
        EXPECT_EQ(tenant.send(std::string{"GET /v1/focus?job="} + id).status, 403);
}

// Four machines with two cards each, and two machines under each leaf of a rail.
sim::Topology two_rails() {
    sim::Topology topology;
    topology.add_host("mgmt");
    for (const char* spine : {"spine0", "spine1"}) topology.add_switch(spine);
    topology.connect({"mgmt"}, {"spine0"});
    for (unsigned leaf = 0; leaf < 4; ++leaf) {
        const std::string name = fmt::format("leaf{}", leaf);
        topology.add_switch(name);
        for (const char* spine : {"spine0", "spine1"}) topology.connect({name}, {spine});
        for (const unsigned machine : {leaf / 2 * 2, (leaf / 2 * 2) + 1}) {
            const std::string card = fmt::format("n{}-{}", machine, leaf % 2);
            topology.add_host(card).description = fmt::format("n{} mlx5_{}", machine, leaf % 2);
            topology.connect({fmt::format("n{} mlx5_{}", machine, leaf % 2)}, {name});
        }
    }
    return topology;
}

class JobsOnRails : public RunningJobs {
protected:
    JobsOnRails() : RunningJobs(two_rails()) {}
    std::vector<std::vector<std::string>> rails_of_the_job() const {
        const auto label_of = [&](Guid port) { return rig.site.manager().policy()->hosts->label_of(port); };
        return api::list_of(rig.site.manager().jobs().value()->known().running.at(0)->rails,
                            [&](const fabric::Rail& rail) { return api::list_of(rail, label_of); });
    }
};

TEST_F(JobsOnRails, EachRailIsARingOfItsOwnInTheOrderOfTheRanks) {
    rig.network.unplug({"n2 mlx5_0"});
    rig.settle();
    ctl({"job", "start", "7", "--hosts", "n0,n2,n1,n3"});
    rig.network.plug({"n2 mlx5_0"});
    rig.settle();

    EXPECT_THAT(rails_of_the_job(),
                ElementsAre(ElementsAre("n0 mlx5_0", "n2 mlx5_0", "n1 mlx5_0", "n3 mlx5_0"),
                            ElementsAre("n0 mlx5_1", "n2 mlx5_1", "n1 mlx5_1", "n3 mlx5_1")));
    EXPECT_EQ(ring_bandwidth_in(rig, rig.site, rails_of_the_job()), 1);
}

class JobsOfTwoManagers : public ThreeSites {
protected:
    JobsOfTwoManagers() : ThreeSites(full_tree()) {
        share_secret();
        start_two();
    }
};

TEST_F(JobsOfTwoManagers, AFailoverKeepsTheJobsAndWritesNoRoute) {
    ctl(first, {"job", "start", "6", "--hosts", "gpu[013-016]"});
    ctl(first, {"job", "end", "6"});
    ctl(first, {"job", "start", "7", "--hosts", colliding_ring});
    EXPECT_THAT(ctl(second, {"job", "start", "8", "--hosts", "gpu016"}), HasSubstr("on the master, gpu001"));
    const std::uint64_t before = rig.sent(wire::Method::set, wire::LftBlock::id);
    first.crash();
    ASSERT_TRUE(second.becomes(Role::master));
    rig.settle();

    EXPECT_EQ(rig.sent(wire::Method::set, wire::LftBlock::id), before);
    EXPECT_THAT(ctl(second, {"job", "list", "--from", "1h ago"}),
                AllOf(HasSubstr("\n7 "), HasSubstr("\n6 ")));
    ctl(second, {"job", "end", "7"});
    EXPECT_EQ(ring_bandwidth_in(rig, second, {{"gpu002", "gpu005", "gpu003", "gpu009"}}), 0.5);
}

TEST_F(JobsOfTwoManagers, OneThatWasAwayDoesNotTakeItsReturnForTheEndOfAJob) {
    ctl(first, {"job", "start", "7", "--hosts", colliding_ring});
    first.crash();
    ASSERT_TRUE(second.becomes(Role::master));
    rig.settle();
    ctl(second, {"job", "end", "7"});
    rig.loop.run_for(1h);
    ASSERT_TRUE(first.becomes(Role::master));
    rig.settle();

    const std::vector<std::string> list{"job", "list", "--from", "2h ago"};
    EXPECT_THAT(ctl(second, list), AllOf(HasSubstr("\n7 "), Not(HasSubstr("before"))));
    EXPECT_THAT(ctl(first, list), ::testing::ContainsRegex("\n7 .* before "));
}

TEST_F(JobsOfTwoManagers, WhenTheLogsHaveForkedTheStartsAndEndsOfBothStand) {
    ctl(first, {"job", "start", "5", "--hosts", "gpu[013-014]"});
    ctl(first, {"job", "start", "6", "--hosts", "gpu[015-016]"});
    first.crash();
    ASSERT_TRUE(second.becomes(Role::master));
    rig.settle();
    ctl(second, {"job", "end", "5"});
    ctl(second, {"job", "start", "7", "--hosts", "gpu[005-006]"});
    second.crash();
    ASSERT_TRUE(first.becomes(Role::master));
    rig.settle();
    ctl(first, {"job", "end", "6"});
    ctl(first, {"job", "start", "8", "--hosts", "gpu[009-010]"});
    ASSERT_TRUE(second.becomes(Role::standby));
    rig.loop.run_for(1min);

    EXPECT_THAT(ctl(first, {"job", "list"}), ::testing::MatchesRegex("JOB[^\n]*\n([78] [^\n]*\n){2}"));
}

}  // namespace
}  // namespace weft::test
