#include "simulation/rig.hpp"

namespace weft::test {
namespace {

using sm::Role;

TEST(Election, ASecondManagerStandsByAndWritesNothing) {
    Rig rig;
    rig.site.set("sm.priority=5");
    rig.bring_up();
    rig.network.reset_mad_counts();

    Site second{rig.loop, rig.network, {"gpu004"}};
    second.write_policy("partitions: [{name: a, pkey: 0x10, full: [all]}]");
    ASSERT_TRUE(second.becomes(Role::standby));
    rig.loop.run_for(1min);
    EXPECT_EQ(rig.network.sets_sent(), 0);
    EXPECT_EQ(second.fabric()->host_port_count(), 4);
    EXPECT_TRUE(second.becomes(Role::standby, 10ms));
}

TEST(Election, OfTwoThatStartTogetherTheHigherPriorityWins) {
    Rig rig;
    Site second{rig.loop, rig.network, {"gpu004"}};
    second.set("sm.priority=3");
    second.start();
    EXPECT_TRUE(rig.site.becomes(Role::standby));
    EXPECT_TRUE(second.becomes(Role::master));
    EXPECT_EQ(rig.network.port_info({"gpu002"}).sm_lid, rig.network.lid({"gpu004"}));
}

TEST(Election, TheStandbyTakesOverFromADeadMasterAndKeepsTheLids) {
    Rig rig;
    rig.bring_up();
    Site second{rig.loop, rig.network, {"gpu004"}};
    ASSERT_TRUE(second.becomes(Role::standby));
    const Lid lid = rig.network.lid({"gpu002"});

    rig.site.crash();
    EXPECT_TRUE(second.becomes(Role::master, 20s));
    EXPECT_THAT(rig.defects(), IsEmpty());
    EXPECT_EQ(rig.network.lid({"gpu002"}), lid);
}

TEST(Election, OneMasterIsLeftWhenTwoFabricsAreJoined) {
    Rig rig{sim::fat_tree({.leaves = 2, .spines = 1})};
    rig.network.unplug({"leaf02", 3});
    Site second{rig.loop, rig.network, {"gpu004"}};
    second.set("sm.priority=3");
    second.start();
    rig.bring_up();

    rig.network.plug({"leaf02", 3});
    rig.loop.run_for(1min);
    EXPECT_TRUE(rig.site.becomes(Role::standby, 10ms));
    EXPECT_TRUE(second.becomes(Role::master, 10ms));
    EXPECT_THAT(rig.defects(), IsEmpty());
}

TEST(Election, AManagerWhoseLinkComesUpLateStandsByFirst) {
    Rig rig{sim::fat_tree(), {"gpu004"}};
    rig.network.unplug({"gpu001"});
    rig.bring_up();
    Site late{rig.loop, rig.network, {"gpu001"}};
    late.set("sm.priority=9");
    late.set("sm.fail_back=false");
    late.start();
    rig.settle();
    rig.network.plug({"gpu001"});
    EXPECT_TRUE(late.becomes(Role::standby));
    EXPECT_EQ(rig.network.port_info({"gpu002"}).sm_lid, rig.network.lid({"gpu004"}));
}

TEST(Observer, FollowsTheFabricAndWritesNothing) {
    Rig rig;
    rig.site.only_observe();
    ASSERT_TRUE(rig.site.becomes(Role::observing));
    rig.network.unplug({"gpu003"});
    rig.settle();
    EXPECT_EQ(rig.site.fabric()->host_port_count(), 3);
    EXPECT_EQ(rig.network.sets_sent(), 0);
    EXPECT_FALSE(rig.network.port_info({"gpu001"}).capabilities.has(wire::Capability::is_sm));
}

}  // namespace
}  // namespace weft::test
