// Ways in which a removed member could come back.
#include "soak/scenario/stage.hpp"

namespace weft::soak {
namespace {

class Removal : public testing::Test, protected Stage {
protected:
    void TearDown() override { EXPECT_THAT(breaches, IsEmpty()); }
};

TEST_F(Removal, HoldsOverTheRestartOfAMasterThatCouldNotStoreIt) {
    start_both_with_a_secret();
    second.set_disk_full(true);
    ASSERT_THAT(remove(first, "red", "gpu004"), test::Succeeds());
    forbid("gpu004", red);
    first.crash();
    settle();
    second.crash();
    second.set_disk_full(false);
    start(second);
    EXPECT_TRUE(holds("gpu002", red));
}

TEST_F(Removal, HoldsIfAStandbyIsAwayForJustThatMoment) {
    start_both_with_a_secret();
    network.unplug({"gpu003"});
    loop.run_for(100ms);
    ASSERT_THAT(remove(first, "red", "gpu004"), test::Succeeds());
    forbid("gpu004", red);
    first.crash();
    network.plug({"gpu003"});
    settle();
    EXPECT_TRUE(second.has_role(sm::Role::master));
}

TEST_F(Removal, HoldsOnAPortThatTurnsUpOnlyAfterItsManagerHasDroppedTheChange) {
    start_both_with_a_secret();
    second.crash();
    ASSERT_THAT(remove(first, "blue", "gpu005"), test::Succeeds());
    forbid("gpu005", blue);
    first.crash();
    cut_off("leaf03");
    start(second);
    ASSERT_THAT(change(second, policy::AcceptFiles{}), test::Succeeds());
    for (const char* host : {"gpu002", "gpu004"}) ASSERT_THAT(remove(second, "red", host), test::Succeeds());
    start(first);
    ASSERT_TRUE(first.has_role(sm::Role::master));
    reconnect("leaf03");
    settle();
    EXPECT_TRUE(holds("gpu006", blue));
}

TEST_F(Removal, HoldsIfTheStateFolderGoesBackToACopyWhileTheHostReboots) {
    start(first);
    const test::ScratchFolder backup;
    copy(first.state_folder(), backup.path());
    ASSERT_THAT(remove(first, "red", "gpu004"), test::Succeeds());
    forbid("gpu004", red);
    first.crash();
    network.reboot("gpu004");
    remove_all(first.state_folder());
    copy(backup.path(), first.state_folder());
    start(first);
    EXPECT_TRUE(first.is_on_hold());
    EXPECT_TRUE(holds("gpu002", red));
}

TEST_F(Removal, IsNotSuspectedBecauseTheStateFolderGotOtherPermissions) {
    start(first);
    first.crash();
    network.reboot("gpu004");
    permissions(first.state_folder() / "lock", std::filesystem::perms::owner_all);
    start(first);
    EXPECT_TRUE(holds("gpu004", red));
}

TEST_F(Removal, ByAListedManagerIsNotTakenForAStrangersWorkBecauseItsLidIsUnknown) {
    for (Machine* machine : {&first, &second}) {
        machine->set(fmt::format("sm.managers=[{}, {}]", first.guid(), second.guid()));
        start(*machine);
    }
    cut_off("leaf01");
    settle();
    ASSERT_TRUE(second.has_role(sm::Role::master));
    ASSERT_THAT(remove(first, "red", "gpu002"), test::Succeeds());
    forbid("gpu002", red);
    first.crash();
    network.reboot("gpu001");
    reconnect("leaf01");
    settle();
    EXPECT_TRUE(second.is_on_hold());
}

TEST_F(Removal, FromTheFilesAlsoEndsAMembershipThatWasCutDownToALimitedOne) {
    start(first);
    const config::Member limited{config::HostName{"gpu004"}, config::Membership::limited};
    ASSERT_THAT(change(first, policy::AddMembers{"red", {limited.ports}, limited.membership}),
                test::Succeeds());
    write_policy("full: [gpu002]");
    EXPECT_THAT(reload(first), test::FailsWith(ErrorCode::conflict, "gpu004"));
    ASSERT_THAT(change(first, policy::ReadFiles{.force = true}), test::Succeeds());
    EXPECT_FALSE(holds("gpu004", red.as_limited()));
}

TEST_F(Removal, IsNotSuspectedWhereAMemberNeverWasAFullOne) {
    write_policy("full: [gpu002], limited: [gpu004]");
    start_both_with_a_secret();
    first.crash();
    settle();
    second.crash();
    write_policy("full: [gpu002, gpu004]");
    start(first);
    EXPECT_TRUE(holds("gpu004", red));
}

TEST_F(Removal, IsNotSuspectedOfAHostThatHangsDuringAFailover) {
    start_both_with_a_secret();
    network.silence("gpu004");
    first.crash();
    settle();
    network.silence("gpu004", false);
    loop.run_for(1min);
    EXPECT_TRUE(holds("gpu004", red));
    EXPECT_TRUE(admits("gpu004", red));
}

TEST_F(Removal, HoldsForAHostThatHangsUntilAManagerWithAnOlderPolicyLeads) {
    start_both_with_a_secret();
    second.crash();
    network.silence("gpu004");
    std::ignore = remove(first, "red", "gpu004");  // the host cannot confirm it
    ASSERT_FALSE(admits("gpu004", red));
    first.crash();
    start(second);
    network.silence("gpu004", false);
    loop.run_for(1min);
    EXPECT_FALSE(admits("gpu004", red));
    ASSERT_THAT(change(second, policy::AcceptPorts{.is_confirmed = true}), test::Succeeds());
    EXPECT_FALSE(holds("gpu004", red));
}

TEST_F(Removal, HoldsForAHostThatTheReturningManagerHasNeverSetUp) {
    network.unplug({"gpu004"});
    write_policy(fmt::format("full: [gpu002, {}]", network.guid({"gpu004"})));
    start_both_with_a_secret();
    first.crash();
    network.plug({"gpu004"});
    settle();
    ASSERT_TRUE(holds("gpu004", red));
    ASSERT_THAT(change(second, policy::RemoveMembers{"red", {network.guid({"gpu004"})}}), test::Succeeds());
    forbid("gpu004", red);
    second.crash();
    start(first);
    EXPECT_TRUE(first.has_role(sm::Role::master));
}

// No trap can reach the master, so only the standby's silence tells it that it is cut off.
TEST_F(Removal, IsNotAcknowledgedByAMasterWhoseCableWasPulledBeforeTheStandbyHadIt) {
    start_both_with_a_secret();
    loop.run_for(1500ms);  // to just after a routine poll
    network.silence("gpu003");
    std::optional<Result<policy::Outcome>> reply;
    const policy::RemoveMembers removal{"red", {config::HostName{"gpu004"}}};
    first.run(keep_reply(first.manager().change_policy(removal, policy::Requester{"alice"}), reply));
    ASSERT_TRUE(loop.run_until([&] { return !holds("gpu004", red); }, 2s));
    network.unplug({"gpu001"});
    network.silence("gpu003", false);
    settle();
    ASSERT_TRUE(reply);
    EXPECT_FALSE(*reply);
}

TEST_F(Removal, OfALinkFromTheRoutesIsNotSaidToBeOnAStandbyThatCannotStoreIt) {
    start_both_with_a_secret();
    second.set_disk_full(true);
    const links::LinkRequest drain{.action = links::LinkAction::drain, .port = "leaf03:3"};
    const Result<links::LinkOutcome> outcome = finish(first, first.manager().change_link(drain));
    ASSERT_THAT(outcome, test::Succeeds());
    EXPECT_THAT(outcome->unreplicated, Contains(testing::StartsWith("gpu003")));

    second.set_disk_full(false);
    settle();
    first.crash();
    second.crash();
    start(second);
    EXPECT_EQ(second.manager().link_holds().size(), 1);
}

}  // namespace
}  // namespace weft::soak
