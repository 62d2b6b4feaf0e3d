// Standbys, rivals and observers on a fabric with M_Keys.
#include "simulation/protected_fabric.hpp"

namespace weft::test {
namespace {

using sm::Role;

TEST_F(ProtectedFabric, AStandbyTakesOverInSecondsAndCanConfigure) {
    rig.bring_up();
    ASSERT_TRUE(standby.becomes(Role::standby));
    rig.loop.run_for(1min);
    EXPECT_THAT(standby.manager().status().problems, IsEmpty());

    rig.site.crash();
    ASSERT_TRUE(standby.becomes(Role::master, 3s));
    EXPECT_THAT(standby.reload("partitions: [{name: red, pkey: 0x10, full: [gpu002]}]"), Succeeds());
    EXPECT_THAT(rig.keys({"gpu003"}), Not(Contains(0x8010)));
    rig.settle();
    expect_sound(standby);
    expect_no_violation();
}

TEST_F(ProtectedFabric, MastershipIsHandedOverAndBack) {
    rig.bring_up();
    ASSERT_TRUE(standby.becomes(Role::standby));
    rig.settle();
    ASSERT_THAT(finish(rig.loop, rig.site.manager().hand_over({})), Succeeds());
    ASSERT_TRUE(standby.becomes(Role::master, 1s));
    rig.settle();
    ASSERT_THAT(finish(rig.loop, standby.manager().hand_over({})), Succeeds());
    ASSERT_TRUE(rig.site.becomes(Role::master, 1s));
    rig.settle();
    expect_sound(rig.site);
    expect_no_violation();
}

TEST_F(ProtectedFabric, TwoMastersMeetAndOneIsLeft) {
    rig.network.unplug({"leaf02", 3});
    rig.network.unplug({"leaf02", 4});
    rig.bring_up();
    ASSERT_TRUE(standby.becomes(Role::master));
    rig.network.plug({"leaf02", 3});
    rig.network.plug({"leaf02", 4});
    rig.loop.run_for(1min);
    EXPECT_TRUE(standby.becomes(Role::standby, 10ms));
    expect_sound(rig.site);
}

TEST_F(ProtectedFabric, AStandbyThatGotTheNewSecretFirstCanTakeOver) {
    rig.bring_up();
    ASSERT_TRUE(standby.becomes(Role::standby));
    write_both_secrets(standby);
    std::ignore = standby.reload();
    rig.settle();
    rig.site.crash();
    ASSERT_TRUE(standby.becomes(Role::master, 3s));
    rig.settle();
    expect_sound(standby, next_secret);
}

TEST_F(ProtectedFabric, AStandbyWithTheOldSecretDoesNotKeepItsMasterLockedOut) {
    rig.bring_up();
    rig.site.crash();
    rig.site.write_secrets(fmt::format("shared_secret: {}", next_secret));
    rig.bring_up();
    ASSERT_TRUE(standby.becomes(Role::standby));
    ASSERT_THAT(not_keyed_by(secret), IsEmpty());
    rig.loop.run_for(6min);
    EXPECT_THAT(not_keyed_by(next_secret), IsEmpty());
}

TEST_F(ProtectedFabric, AStandbyWarnsIfItWouldRemoveTheKeys) {
    rig.bring_up();
    write_settings(standby, "m_keys: false");
    ASSERT_TRUE(standby.becomes(Role::standby));
    EXPECT_THAT(standby.problems(), Contains(IsProblem("m_keys_off_here", "protection.m_keys")));
}

TEST_F(ProtectedFabric, AnObserverNeedsNoSecret) {
    rig.bring_up();
    Site observer{rig.loop, rig.network, {"gpu002"}};
    observer.only_observe();
    ASSERT_TRUE(observer.becomes(Role::observing));
    rig.network.unplug({"gpu003"});
    rig.settle();
    EXPECT_EQ(observer.fabric()->host_port_count(), 3);
    EXPECT_THAT(observer.problems(), IsEmpty());
    expect_no_violation();
}

}  // namespace
}  // namespace weft::test
