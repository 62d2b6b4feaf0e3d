// Managers that list each other and share no secret: failover, handover, and who is let into the election.
#include "base/text.hpp"
#include "simulation/managers.hpp"

namespace weft::test {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;

class Failover : public ThreeSites {
protected:
    Failover() {
        for (Site* site : {&first, &second, &third})
            site->set(fmt::format("sm.managers=[{}, {}, {}]", rig.guid({"gpu001"}), rig.guid({"gpu003"}),
                                  rig.guid({"gpu005"})));
    }

    // They have no M_Keys, since they could not open each other's.
    static std::vector<Problem> problems_of(const Site& site) {
        std::vector<Problem> problems = site.problems();
        std::erase_if(problems, [](const Problem& problem) { return problem.code == "unprotected"; });
        return problems;
    }
};

TEST_F(Failover, TheStandbyAnswersWithinASecondOfACrashAndChangesNoAddressOrRoute) {
    start_two();
    const auto before = addresses();
    rig.network.reset_mad_counts();

    first.crash();
    ASSERT_TRUE(second.becomes(Role::master, 1s));
    Host host{rig, "gpu002"};
    EXPECT_EQ(host.ipoib_path(Host{rig, "gpu006"}.gid(), red).status, Status::ok);
    EXPECT_EQ(addresses(), before);
    EXPECT_EQ(rig.sent(Method::set, wire::AttributeId::linear_forwarding_table), 0);
    EXPECT_THAT(rig.defects(), IsEmpty());
}

TEST_F(Failover, AMasterWhoseMachineLosesPowerIsReplacedAsQuickly) {
    start_two();
    rig.network.unplug({"gpu001"});
    EXPECT_TRUE(second.becomes(Role::master, 3s));
    EXPECT_TRUE(runs_the_fabric("gpu003"));
}

TEST_F(Failover, AMasterThatHangsIsGivenTheTimeOutFirst) {
    start_two();
    rig.network.set_loss({"gpu001"}, {.share = 1, .attribute = wire::AttributeId::sm_info});
    EXPECT_FALSE(second.becomes(Role::master, 4s));
    EXPECT_THAT(problems_of(second), Contains(IsProblem("master_silent", "gpu001")));
    EXPECT_TRUE(second.becomes(Role::master, 6s));

    rig.network.set_loss({"gpu001"}, {});
    rig.loop.run_for(1min);
    EXPECT_EQ(role_of(first), Role::master);
    EXPECT_EQ(role_of(second), Role::standby);
    EXPECT_TRUE(runs_the_fabric("gpu001"));
}

TEST_F(Failover, LostMadsDeposeNobody) {
    start_two();
    rig.network.set_loss({.requests = 0.1, .responses = 0.1});
    EXPECT_FALSE(second.becomes(Role::master, 10min));
    EXPECT_EQ(role_of(first), Role::master);
}

TEST_F(Failover, OnlyTheBetterOfTwoStandbysTakesOver) {
    start_three();
    first.crash();
    EXPECT_FALSE(third.becomes(Role::master, 30s));
    EXPECT_EQ(role_of(second), Role::master);
    EXPECT_EQ(role_of(third), Role::standby);

    second.crash();
    EXPECT_TRUE(third.becomes(Role::master, 1s));
}

TEST_F(Failover, AMasterThatIsStoppedHandsOverAtOnce) {
    start_two();
    first.stop();
    EXPECT_TRUE(second.becomes(Role::master, 100ms));
    EXPECT_THAT(ctl(second, {"events"}), HasSubstr("hands the fabric over"));
}

TEST_F(Failover, TheBetterManagerGetsTheFabricBackWhenItReturns) {
    start_three();
    const auto before = addresses();
    first.crash();
    rig.settle();
    EXPECT_TRUE(first.becomes(Role::master, 5s));
    rig.settle();
    EXPECT_EQ(role_of(second), Role::standby);
    EXPECT_EQ(addresses(), before);
    EXPECT_THAT(problems_of(first), IsEmpty());
    EXPECT_THAT(problems_of(second), IsEmpty());
}

TEST_F(Failover, WithoutFailBackItStandsBy) {
    first.set("sm.fail_back=false");
    start_two();
    first.crash();
    rig.settle();
    EXPECT_FALSE(first.becomes(Role::master, 2min));
    second.crash();
    EXPECT_TRUE(first.becomes(Role::master, 1s));
}

TEST_F(Failover, AHandoverLastsAlthoughTheFormerMasterOutranksItsSuccessor) {
    start_three();
    EXPECT_THAT(ctl(first, {"handover", "--dry-run"}), HasSubstr("Would hand over to the manager on gpu003"));
    EXPECT_THAT(ctl(first, {"handover"}), ContainsRegex("gpu003 .* is master now, and this one stands by"));
    rig.loop.run_for(2min);
    EXPECT_EQ(role_of(first), Role::standby);
    EXPECT_TRUE(runs_the_fabric("gpu003"));

    EXPECT_THAT(ctl(second, {"handover", "gpu001"}), ContainsRegex("gpu001 .* is master now"));
    rig.settle();
    EXPECT_TRUE(runs_the_fabric("gpu001"));
}

TEST_F(Failover, AHandoverToTheLowestStandbyLastsToo) {
    start_three();
    EXPECT_THAT(ctl(first, {"handover", "gpu005"}), ContainsRegex("gpu005 .* is master now"));
    rig.loop.run_for(2min);
    EXPECT_TRUE(runs_the_fabric("gpu005"));

    second.crash();
    rig.settle();
    EXPECT_TRUE(second.becomes(Role::master, 5s));
}

TEST_F(Failover, AHandoverThatCannotBeMadeSaysWhy) {
    rig.bring_up();
    EXPECT_THAT(ctl(first, {"handover"}), HasSubstr("there is no standby"));
    start_two();
    EXPECT_THAT(ctl(first, {"handover", "gpu002"}), HasSubstr("no other manager runs on gpu002"));
    EXPECT_THAT(ctl(second, {"handover"}), HasSubstr("only a master can hand over"));
    EXPECT_EQ(role_of(first), Role::master);
}

TEST_F(Failover, AStandbyWithNoPolicyIsUnhealthyBesideTenantsUntilItIsEnrolled) {
    std::filesystem::remove(second.files().path() / "partitions.yaml");
    start_two();
    EXPECT_THAT(ctl(second, {"status"}), AllOf(HasSubstr("NOT HEALTHY"), HasSubstr("weftctl enrol")));

    ctl(second, {"enrol", std::string{trim(ctl(first, {"enrol"}))}});
    rig.settle();
    EXPECT_THAT(ctl(second, {"status"}), HasSubstr("standby, healthy"));
}

TEST_F(Failover, AStandbyWithAnotherPolicyIsPointedOutAndGetsTheFabricOnlyByForce) {
    second.write_policy(policy_without_gpu004);
    start_two();
    EXPECT_THAT(problems_of(first),
                ElementsAre(IsProblem("policies_differ", "gpu003"), IsProblem("standby_missing", "gpu005")));
    EXPECT_THAT(problems_of(second), ElementsAre(IsProblem("policies_differ", "gpu001")));
    EXPECT_THAT(ctl(first, {"status"}), ContainsRegex("standby on gpu003 .*, priority 5, another policy"));
    EXPECT_THAT(ctl(first, {"handover"}), HasSubstr("has another policy"));

    EXPECT_THAT(ctl(first, {"handover", "--force"}), HasSubstr("is master now"));
    rig.settle();
    EXPECT_THAT(problems_of(second), Contains(IsProblem("policy_on_hold", "gpu004 mlx5_0 has 0x8010")));
    EXPECT_TRUE(is_red("gpu004"));
    ctl(second, {"accept", "files"});
    EXPECT_FALSE(is_red("gpu004"));
}

TEST_F(Failover, AChangeSaysWhichStandbyDoesNotHaveIt) {
    start_two();
    EXPECT_THAT(ctl(first, {"partition", "remove", "red", "gpu004"}),
                AllOf(HasSubstr("gpu003"), HasSubstr("no shared secret")));
}

TEST_F(Failover, AManagerThatReturnsWithAnotherPolicyIsNotHandedTheFabric) {
    start_two();
    first.crash();
    rig.settle();
    ASSERT_THAT(second.reload(policy_without_gpu004), Succeeds());
    EXPECT_FALSE(first.becomes(Role::master, 2min));
    EXPECT_FALSE(is_red("gpu004"));
}

TEST_F(Failover, AfterASplitOneMasterIsLeftAndTheOthersHostsRegisterAgain) {
    start_two();
    split();
    ASSERT_TRUE(second.becomes(Role::master, 5s));
    rig.settle();
    const unsigned reregistrations = rig.network.reregistrations({"gpu004"});

    heal();
    rig.loop.run_for(20s);
    EXPECT_EQ(role_of(first), Role::master);
    EXPECT_EQ(role_of(second), Role::standby);
    EXPECT_EQ(rig.network.port_info({"gpu004"}).sm_lid, rig.network.lid({"gpu001"}));
    EXPECT_GT(rig.network.reregistrations({"gpu004"}), reregistrations);
    EXPECT_THAT(rig.defects(), IsEmpty());
}

TEST_F(Failover, AManagerWithAnotherKeyIsNeitherFoughtNorHandedTheFabric) {
    second.set("sm.priority=15");
    second.write_secrets("sm_key: 0x1234\n");
    start_two();
    rig.loop.run_for(1min);
    EXPECT_TRUE(runs_the_fabric("gpu001"));
    EXPECT_THAT(problems_of(first), Contains(IsProblem("other_sm_key", "gpu003")));
    EXPECT_THAT(ctl(second, {"status"}), AllOf(HasSubstr("NOT HEALTHY"), HasSubstr("with another SM_Key")));
}

TEST_F(Failover, AManagerThatIsNotListedIsIgnoredWhateverItsPriority) {
    first.set(fmt::format("sm.managers=[{}, {}]", rig.guid({"gpu001"}), rig.guid({"gpu005"})));
    second.set("sm.priority=15");
    start_two();
    rig.loop.run_for(1min);
    EXPECT_TRUE(runs_the_fabric("gpu001"));
    EXPECT_THAT(problems_of(first), Contains(IsProblem("standby_not_enrolled", "gpu003")));
    EXPECT_THAT(ctl(first, {"handover"}), HasSubstr("is not enrolled"));
}

TEST_F(Failover, NotEvenTheManagersOwnKeysChange) {
    start_two();
    rig.network.reset_mad_counts();
    first.crash();
    ASSERT_TRUE(second.becomes(Role::master, 1s));
    rig.settle();
    EXPECT_EQ(rig.sent(Method::set, wire::PKeyBlock::id), 0);
}

TEST_F(Failover, AMasterBehindSwitchesThatAreTooBusyToAnswerIsGivenTheTimeOutToo) {
    start_two();
    for (const char* spine : {"spine01", "spine02"}) rig.network.silence(spine);
    EXPECT_FALSE(second.becomes(Role::master, 4s));
    EXPECT_TRUE(second.becomes(Role::master, 30s));
}

TEST_F(Failover, TheSuccessorOfAHungMasterNeedsNoPortToConfirmItsPolicy) {
    share_secret();
    start_two();
    rig.network.unplug({"gpu006"});
    rig.settle();
    first.crash();
    const std::unique_ptr<mad::Transport> hung = rig.network.attach("gpu001");
    ASSERT_THAT(hung->claim_subnet_manager(), Succeeds());
    ASSERT_TRUE(second.becomes(Role::master, 6s));
    EXPECT_THAT(second.problems(), Not(Contains(IsProblem("policy_on_hold", ""))));
}

}  // namespace
}  // namespace weft::test
