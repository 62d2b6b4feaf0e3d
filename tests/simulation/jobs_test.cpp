// Jobs as an administrator and a scheduler meet them.
#include "admin/jobs.hpp"

#include "simulation/managers.hpp"
#include "simulation/token_client.hpp"
#include "simulation/watched_fabric.hpp"
#include "support/collectives.hpp"

namespace weft::test {
namespace {

using ::testing::AllOf;

// Hosts are on ports 1 to 4 of a leaf, and spines on 5 to 8.
sim::Topology full_tree() {
    return sim::fat_tree({.leaves = 4, .spines = 4, .hosts_per_leaf = 4});
}

// Two hosts of the first leaf each send to a host that the plain routes reach by the same spine.
constexpr const char* colliding_ring = "gpu002,gpu005,gpu003,gpu009";

// By the switches' own tables.
double ring_bandwidth_in(const Rig& rig, const Site& site,
                         const std::vector<std::vector<std::string>>& rings) {
    const std::shared_ptr<const fabric::Fabric> fabric = site.fabric();
    fabric::ForwardingTables tables(fabric->nodes().size());
    for (const fabric::NodeIndex node : fabric->switches())
        tables[node] = std::make_shared<const fabric::ForwardingTable>(
            rig.network.forwarding_table((*fabric)[node].name()));
    std::vector<fabric::Rail> rails;
    rails.reserve(rings.size());
    for (const std::vector<std::string>& ring : rings)
        rails.push_back(
            api::list_of(ring, [&](const std::string& host) { return rig.network.guid({host}); }));
    return collective_bandwidth(*fabric, tables, rails).ring;
}

std::set<std::string> ends_of(const api::JsonValue& link) {
    return {std::string{link["from"]["name"].text()}, std::string{link["to"]["name"].text()}};
}

class RunningJobs : public WatchedFabric {
protected:
    explicit RunningJobs(sim::Topology topology = full_tree()) : WatchedFabric(std::move(topology)) {}
    void SetUp() override { rig.bring_up(); }

    double ring_bandwidth(const std::vector<std::string>& ring = {"gpu002", "gpu005", "gpu003",
                                                                  "gpu009"}) const {
        return ring_bandwidth_in(rig, rig.site, {ring});
    }
    std::uint64_t lft_sets() const { return rig.sent(wire::Method::set, wire::LftBlock::id); }
    sim::PortName uplink_between(const std::string& from, const std::string& to) {
        const api::JsonValue reply = ask({"explain", from, to});
        const api::JsonValue& end = reply["route"].items()[1]["from"];
        return {std::string{end["node"].text()}, static_cast<unsigned>(end["number"].count())};
    }
    static std::string label(const sim::PortName& port) {
        return fmt::format("{}:{}", port.node, *port.port);
    }
};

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

TEST_F(RunningJobs, ATenantLearnsNothingOfThem) {
    ctl({"job", "start", "7", "--hosts", colliding_ring});
    const TokenClient tenant = TokenClient::made_at(rig, rig.site, {"acme", "--role", "tenant"});
    for (const char* id : {"7", "8"})
        EXPECT_EQ(tenant.send(std::string{"GET /v1/focus?job="} + id).status, 403);
}

TEST_F(RunningJobs, SlurmsTopologyKeepsAHostThatIsOffUntilItIsForgotten) {
    const std::vector<std::string> print{"topology", "--format", "slurm"};
    const std::string whole = ctl(print);
    rig.network.unplug({"gpu006"});
    unplug_all("leaf04");
    rig.settle();
    restart();
    EXPECT_EQ(ctl(print), whole);

    EXPECT_EQ(exit_status({"accept", "fabric", "gpu006"}), 0);
    EXPECT_THAT(ctl(print), HasSubstr("Nodes=gpu[005,007-008]\n"));
}

TEST_F(RunningJobs, SlurmsTopologyHasTheSpareThatTookTheNameOfADeadHost) {
    rig.network.unplug({"gpu006"});
    rig.settle();
    rig.network.rename("gpu016", "gpu006 mlx5_0");
    rig.loop.run_for(5min);
    EXPECT_THAT(ctl({"topology", "--format", "slurm"}),
                AllOf(HasSubstr("Nodes=gpu[005,007-008]\n"), HasSubstr("Nodes=gpu[006,013-015]\n")));
}

TEST_F(RunningJobs, SlurmsTopologyHasNoNameThatSlurmReadsAsSomethingElse) {
    rig.network.rename("gpu005", "ALL mlx5_0");
    rig.network.rename("gpu006", "Default mlx5_0");
    rig.network.rename("gpu007", "x,gpu[1-9] mlx5_0");
    rig.network.rename("leaf02", "ALL");
    rig.loop.run_for(5min);

    const std::string file = ctl({"topology", "--format", "slurm"});
    EXPECT_THAT(file,
                ::testing::ContainsRegex("\nSwitchName=switch-[0-9a-f]+ Nodes=(gpu008|gpu\\[007-008\\])\n"));
    EXPECT_THAT(file, HasSubstr("means something else to Slurm"));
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
