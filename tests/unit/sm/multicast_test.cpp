#include <random>

#include "rig.hpp"

namespace weft::test {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

constexpr auto mft = wire::AttributeId::multicast_forwarding_table;

// gpu001 and gpu002 are on leaf01, and so on. A leaf's ports 3 and 4 lead to the spines.
sim::Topology four_leaves() {
    return sim::fat_tree({.leaves = 4});
}

// With and without MulticastFDBTop.
struct MulticastTables : ::testing::TestWithParam<bool> {
    SubnetRig rig{with_multicast_tops(four_leaves(), GetParam())};

    std::vector<std::string> reregistered() const {
        std::vector<std::string> hosts = rig.hosts();
        std::erase_if(hosts,
                      [&](const std::string& host) { return rig.network.reregistrations({host}) == 0; });
        return hosts;
    }
};

INSTANTIATE_TEST_SUITE_P(Top, MulticastTables, ::testing::Bool());

TEST_P(MulticastTables, AreLeftAloneByAColdStartWithNoMember) {
    rig.start();
    rig.loop.run_for(11min);
    EXPECT_EQ(rig.sent(mft), 0);
    EXPECT_EQ(rig.network.switch_info("leaf01").multicast_fdb_top, GetParam() ? Lid{0xbfff} : Lid{});
    EXPECT_THAT(reregistered(), IsEmpty());
}

TEST_P(MulticastTables, CarryAJoinWithinMillisecondsAndTakeOneSetForIt) {
    rig.start();
    rig.join(70, {"gpu001", "gpu003"});
    rig.loop.run_for(3ms);
    EXPECT_EQ(rig.copies("gpu001", 70), (Copies{{"gpu003", 1}}));

    rig.loop.run_for(100ms);
    rig.network.reset_mad_counts();
    const sm::SnapshotPtr before = rig.manager().snapshot();
    rig.join(70, {"gpu004"});
    rig.loop.run_for(3ms);
    EXPECT_EQ(rig.copies("gpu001", 70), (Copies{{"gpu003", 1}, {"gpu004", 1}}));
    EXPECT_EQ(rig.network.mads_sent(), 1);

    const sm::SnapshotPtr after = rig.manager().snapshot();
    const fabric::NodeIndex leaf = *after->fabric->find_node(rig.network.guid({"leaf02"}));
    EXPECT_TRUE(exits_for((*after->multicast)[leaf].get(), fabric::mlid_at(70))[2]);
    EXPECT_EQ((*after->attributes)[leaf]->switch_info, rig.network.switch_info("leaf02"));
    EXPECT_EQ(after->fabric, before->fabric);
    EXPECT_EQ(after->attributes, before->attributes);
}

TEST_P(MulticastTables, AreEmptyAgainWhenTheLastMemberLeaves) {
    rig.join(0, {"gpu001", "gpu003"});
    rig.start();
    rig.leave(0, "gpu003");
    rig.loop.run_for(5ms);
    EXPECT_THAT(rig.copies("gpu001", 0), IsEmpty());
    rig.leave(0, "gpu001");
    rig.loop.run_for(50ms);
    EXPECT_THAT(rig.copies("gpu002", 0), IsEmpty());
}

TEST_P(MulticastTables, ComeBackAfterASwitchReboots) {
    rig.join(40, {"gpu001", "gpu003", "gpu008"});
    rig.start();
    for (const char* name : {"leaf02", "spine01", "spine02"}) {
        rig.network.reboot(name);
        rig.loop.run_for(10s);
        EXPECT_EQ(rig.copies("gpu001", 40), (Copies{{"gpu003", 1}, {"gpu008", 1}})) << name;
    }
}

TEST_P(MulticastTables, AreKeptByARestartWhateverShapeTheTreesHaveGrownInto) {
    rig.start();
    for (const std::size_t group : {33U, 2U, 1U, 0U}) {
        rig.join(group, {"gpu007", "gpu003"});
        rig.loop.run_for(100ms);
        rig.join(group, {"gpu001"});
    }
    rig.loop.run_for(100ms);
    rig.restart();
    EXPECT_EQ(rig.network.sets_sent(), 0);
    EXPECT_LE(rig.sent(mft), 2 * 6) << "two blocks of each switch";
    EXPECT_EQ(rig.copies("gpu001", 33), (Copies{{"gpu003", 1}, {"gpu007", 1}}));
}

TEST_P(MulticastTables, ShowWhichHostsJoinedUnseenByTheStoredState) {
    rig.join(0, {"gpu001", "gpu003", "gpu005"});
    rig.start();
    rig.crash();
    rig.leave(0, "gpu005");
    rig.start();
    EXPECT_THAT(reregistered(), ElementsAre("gpu005"));
    EXPECT_EQ(rig.network.reregistrations({"gpu005"}), 1);
    EXPECT_EQ(rig.copies("gpu001", 0), (Copies{{"gpu003", 1}}));
}

TEST_P(MulticastTables, ShowThatTheStateWasLostSoEveryHostRegistersAgain) {
    rig.join(0, {"gpu001", "gpu003"});
    rig.start();
    rig.groups = {};
    rig.restart();
    EXPECT_EQ(reregistered(), rig.hosts());
    EXPECT_THAT(rig.copies("gpu001", 0), IsEmpty());
    rig.restart();
    EXPECT_EQ(rig.network.sets_sent(), 0);
}

TEST_P(MulticastTables, LoseWhatAnEarlierManagerLeftInBlocksThatAreNotInUse) {
    rig.join(900, {"gpu001", "gpu003"});
    rig.start();
    rig.groups = {};
    rig.restart();
    rig.loop.run_for(11min);
    EXPECT_THAT(rig.copies("gpu001", 900), IsEmpty());
    rig.network.reset_mad_counts();
    rig.loop.run_for(11min);
    EXPECT_EQ(rig.sent(mft), 0);
}

TEST_P(MulticastTables, LoseWhatAnEarlierManagerLeftInABlockWhenItIsFirstUsed) {
    rig.join(900, {"gpu001", "gpu002", "gpu003"});
    rig.start();
    rig.groups = {};
    rig.restart();
    rig.join(900, {"gpu001", "gpu005"});
    rig.loop.run_for(10ms);
    EXPECT_EQ(rig.copies("gpu001", 900), (Copies{{"gpu005", 1}}));
    EXPECT_THAT(rig.copies("gpu004", 900), IsEmpty());
}

TEST(Joins, InAStormMakeFewPassesAndNoWholeOne) {
    SubnetRig rig{four_leaves()};
    rig.start();
    const std::size_t snapshots = rig.snapshots;
    const std::uint64_t passes = rig.manager().status().sweeps;
    for (std::size_t group = 0; group < 500; ++group) {
        rig.join(group, {"gpu001", "gpu008"});
        rig.loop.run_for(500us);
    }
    rig.loop.run_for(25ms);
    EXPECT_EQ(rig.copies("gpu001", 499), (Copies{{"gpu008", 1}}));
    EXPECT_LE(rig.snapshots - snapshots, 20);
    EXPECT_EQ(rig.manager().status().sweeps, passes);
}

TEST(Joins, InAStormDoNotDelayTheMendingOfALostLink) {
    SubnetRig rig{four_leaves()};
    for (const std::size_t group : {0U, 1U}) rig.join(group, {"gpu001", "gpu008"});
    rig.start();
    for (std::size_t group = 2; group < 110; ++group) {
        if (group == 100) rig.network.unplug({"leaf04", 4});
        rig.join(group, {"gpu001", "gpu008"});
        rig.loop.run_for(1ms);
    }
    for (const std::size_t group : {0U, 1U}) EXPECT_EQ(rig.copies("gpu001", group), (Copies{{"gpu008", 1}}));
    EXPECT_THAT(sim::audit(rig.network), IsEmpty());
}

TEST(Joins, ThatMeetASilentSwitchAreTakenRoundIt) {
    SubnetRig rig{four_leaves()};
    rig.start();
    rig.network.silence("spine02");
    for (const std::size_t group : {0U, 1U}) rig.join(group, {"gpu001", "gpu008"});
    rig.loop.run_for(20s);
    for (const std::size_t group : {0U, 1U}) EXPECT_EQ(rig.copies("gpu001", group), (Copies{{"gpu008", 1}}));
}

TEST(Joins, PastTheEndOfATableAreAProblemUntilTheyLeave) {
    sim::Topology topology = four_leaves();
    topology.node("leaf04").model.multicast_fdb_cap = 64;
    SubnetRig rig{std::move(topology)};
    rig.start();
    rig.join(64, {"gpu008"});
    rig.loop.run_for(100ms);
    EXPECT_THAT(rig.problem_codes(), ElementsAre("multicast_table_too_small"));
    rig.leave(64, "gpu008");
    rig.loop.run_for(100ms);
    EXPECT_THAT(rig.problem_codes(), IsEmpty());
}

TEST(ReusedMlid, NeverReachesAnOldMemberAndANewOneAtOnce) {
    SubnetRig rig{four_leaves()};
    rig.join(0, {"gpu001", "gpu008"});
    rig.start();
    rig.network.after_each_set([&](const sim::AppliedSet&) { EXPECT_LE(rig.copies("gpu001", 0).size(), 1); });
    rig.leave(0, "gpu008");
    rig.join(0, {"gpu002"});
    rig.loop.run_for(10ms);
    EXPECT_EQ(rig.copies("gpu001", 0), (Copies{{"gpu002", 1}}));
}

void expect_each_reaches_the_others(SubnetRig& rig, const Copies& members, std::size_t group) {
    for (const auto& [sender, once] : members) {
        Copies expected = members;
        expected.erase(sender);
        EXPECT_EQ(rig.copies(sender, group), expected);
    }
}

// Cables come and go, and SMPs are lost, while hosts join and leave. `copies` fails on a loop.
TEST(MovingTrees, NeverLoopAndEndUpSound) {
    constexpr std::size_t group_count = 4;
    for (unsigned seed = 1; seed <= 6; ++seed) {
        SCOPED_TRACE(fmt::format("seed {}", seed));
        std::mt19937 random{seed};
        SubnetRig rig{with_multicast_tops(sim::torus(3, 4), seed % 2 == 0)};
        const std::vector<std::string> hosts = rig.hosts();
        std::vector<Copies> members(group_count);
        rig.start();
        rig.network.set_loss({.requests = 0.1, .responses = 0.1});
        rig.network.after_each_set([&](const sim::AppliedSet& set) {
            if (set.header.attribute != mft) return;
            for (std::size_t group = 0; group < group_count; ++group) {
                for (const std::string& host : hosts) rig.copies(host, 20 * group);
            }
        });
        for (int step = 0; step < 8; ++step) {
            const sim::PortName end{fmt::format("switch{:02}", 1 + (random() % 12)), 2 + (random() % 4)};
            rig.network.unplug(end);
            for (int change = 0; change < 6; ++change) {
                const std::size_t group = random() % group_count;
                const std::string& host = hosts[random() % hosts.size()];
                if (members[group].erase(host) > 0) {
                    rig.leave(20 * group, host);
                } else {
                    members[group][host] = 1;
                    rig.join(20 * group, {host});
                }
                rig.loop.run_for(1s);
            }
            rig.network.plug(end);
        }
        rig.network.set_loss(sim::Loss{});
        rig.loop.run_for(1min);
        EXPECT_THAT(sim::audit(rig.network), IsEmpty());
        for (std::size_t group = 0; group < group_count; ++group) {
            expect_each_reaches_the_others(rig, members[group], 20 * group);
        }
    }
}

}  // namespace
}  // namespace weft::test
