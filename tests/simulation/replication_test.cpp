// Managers that share a secret.
#include "migration/restore.hpp"
#include "simulation/managers.hpp"
#include "wire/between_managers.hpp"

namespace weft::test {
namespace {

using ::testing::AllOf;

Task<> reload_by_force(const Site& site) {
    const policy::Requester who{"the test"};
    const Result<admin::ReloadReport> report = co_await site.manager().reload(who, true);
    EXPECT_THAT(report, Succeeds());
}

class Replication : public ThreeSites {
protected:
    Replication() { share_secret(); }

    void remove_gpu004(const Site& site) {
        EXPECT_THAT(ctl(site, {"partition", "remove", "red", "gpu004"}),
                    Not(HasSubstr("does not have this")));
        ASSERT_FALSE(is_red("gpu004"));
    }
    void cut_the_power() {
        for (const sim::Node& node : rig.network.hardware().nodes()) rig.network.reboot(node.description);
    }
    // From now on, not even for a moment.
    void keep_watch_on_gpu004() {
        rig.network.after_each_set([this](const sim::AppliedSet& /*set*/) {
            if (is_red("gpu004")) ADD_FAILURE() << "gpu004 is back in";
        });
    }
};

TEST_F(Replication, AHoldLetsTheLogArriveOfAListedManagerThatWasSilentForAWhile) {
    for (Site* site : {&first, &second})
        site->set(fmt::format("sm.managers=[{}, {}]", rig.guid({"gpu001"}), rig.guid({"gpu003"})));
    second.write_policy(R"(partitions:
  - {name: default, pkey: 0x7fff, limited: [hosts], full: [switches]}
  - {name: red, pkey: 0x10, full: [gpu002, gpu004], ipoib: true}
)");
    rig.bring_up();
    for (const unsigned port : {3, 4}) rig.network.unplug({"leaf03", port});
    rig.network.silence("gpu001");
    ASSERT_TRUE(second.becomes(Role::master));
    for (const unsigned port : {3, 4}) rig.network.plug({"leaf03", port});
    rig.settle();
    ASSERT_THAT(second.problems(), Contains(IsProblem("policy_on_hold", "")));

    rig.network.silence("gpu001", false);
    rig.loop.run_for(2min);
    EXPECT_EQ(role_of(first), Role::master);
    EXPECT_THAT(ctl(first, {"status"}), HasSubstr("in step"));
}

TEST_F(Replication, AForcedReloadDoesNotOvertakeARemovalThatCameAfterIt) {
    start_two();
    first.write_policy(std::string{policy} + "  - {name: blue, pkey: 0x20, full: [gpu004]}\n");
    TaskGroup reloading;
    reloading.spawn(reload_by_force(first));

    // There is no such partition until the reload has had its turn.
    EXPECT_THAT(ctl(first, {"partition", "remove", "blue", "gpu004"}), Not(HasSubstr("no partition")));
    rig.settle();
    EXPECT_THAT(rig.keys({"gpu004"}), Not(Contains(0x8020)));
}

TEST_F(Replication, ARemovedHostStaysOutOverAFailoverAndTheOldMastersReturn) {
    start_two();
    remove_gpu004(first);
    keep_watch_on_gpu004();
    first.crash();
    ASSERT_TRUE(second.becomes(Role::master, 1s));
    rig.settle();
    ASSERT_TRUE(first.becomes(Role::master, 10s));
    rig.settle();
    EXPECT_THAT(first.problems(), IsEmpty());
    EXPECT_THAT(second.problems(), IsEmpty());
}

TEST_F(Replication, AMasterThatReturnsTakesWhatWasChangedWhileItWasAway) {
    start_two();
    first.crash();
    ASSERT_TRUE(second.becomes(Role::master));
    remove_gpu004(second);
    keep_watch_on_gpu004();
    ASSERT_TRUE(first.becomes(Role::master, 10s));
    rig.settle();
    EXPECT_THAT(ctl(first, {"partition", "export"}), Not(HasSubstr("gpu004")));
}

TEST_F(Replication, AStandbyShowsTheMembersAndSendsChangesToItsMaster) {
    start_two();
    EXPECT_THAT(ctl(second, {"partition", "list"}), ::testing::ContainsRegex("red +0x0010 +3 "));
    EXPECT_THAT(ctl(second, {"partition", "create", "blue"}), HasSubstr("on the master, gpu001"));
}

TEST_F(Replication, OlderFilesAreLeftAsideUntilTheyAreEdited) {
    start_two();
    ASSERT_THAT(first.reload(policy_without_gpu004), Succeeds());
    keep_watch_on_gpu004();
    first.crash();
    ASSERT_TRUE(second.becomes(Role::master));
    EXPECT_THAT(ctl(second, {"reload"}), HasSubstr("would add gpu004 (full) to red"));
    second.crash();
    ASSERT_TRUE(second.becomes(Role::master));
    EXPECT_THAT(second.problems(),
                ElementsAre(IsProblem("policy_files_differ", ""), IsProblem("standby_missing", "gpu001")));

    ASSERT_THAT(second.reload(policy_without_gpu004), Succeeds());
    EXPECT_THAT(second.problems(), ElementsAre(IsProblem("standby_missing", "gpu001")));
    rig.network.after_each_set({});
    ASSERT_THAT(second.reload(policy), Succeeds());
    EXPECT_TRUE(is_red("gpu004"));
}

TEST_F(Replication, AStandbyThatHasStoppedIsAWarningUntilItReturnsOrTheListLeavesItOut) {
    start_two();
    second.crash();
    rig.settle();
    EXPECT_THAT(first.problems(), ElementsAre(IsProblem("standby_missing", "gpu003")));
    EXPECT_TRUE(first.manager().status().is_healthy());

    ASSERT_TRUE(second.becomes(Role::standby));
    rig.settle();
    EXPECT_THAT(first.problems(), IsEmpty());

    second.crash();
    first.files().write("weft.yaml", fmt::format("sm: {{managers: [{}]}}", rig.guid({"gpu001"})));
    ASSERT_THAT(first.reload(), Succeeds());
    EXPECT_THAT(first.problems(), IsEmpty());
}

TEST_F(Replication, AStandbyNeedsNoPolicyFileOfItsOwn) {
    std::filesystem::remove(second.files().path() / "partitions.yaml");
    start_two();
    const auto before = addresses();
    first.crash();
    ASSERT_TRUE(second.becomes(Role::master, 1s));
    EXPECT_THAT(second.reload(), Succeeds());
    EXPECT_EQ(addresses(), before);
    EXPECT_THAT(second.problems(), ElementsAre(IsProblem("standby_missing", "gpu001")));
}

TEST_F(Replication, AManagerThatReturnsAloneWithAnOlderPolicyDoesNotBringAMemberBack) {
    start_two();
    first.crash();
    ASSERT_TRUE(second.becomes(Role::master));
    remove_gpu004(second);
    second.crash();
    keep_watch_on_gpu004();

    rig.bring_up();
    EXPECT_TRUE(is_red("gpu002"));
    EXPECT_THAT(first.problems(), ElementsAre(IsProblem("policy_on_hold", "gpu004 mlx5_0 lacks 0x8010"),
                                              IsProblem("standby_missing", "gpu003")));
    EXPECT_THAT(ctl(first, {"events"}), HasSubstr("gpu004"));

    second.start();
    rig.loop.run_for(1min);
    EXPECT_EQ(role_of(first), Role::master);
    EXPECT_THAT(first.problems(), IsEmpty());
}

TEST_F(Replication, AnOldCopyOfTheAwaitedManagersStateDoesNotEndAHold) {
    start_two();
    second.copy_state();
    first.crash();
    ASSERT_TRUE(second.becomes(Role::master));
    remove_gpu004(second);
    second.crash();
    keep_watch_on_gpu004();
    rig.bring_up();
    first.crash();

    // A port that is not Active may have rebooted, which would explain a missing key.
    rig.network.unplug({"gpu004"});
    rig.network.plug({"gpu004"});
    second.restore_state();
    first.start();
    second.start();
    rig.loop.run_for(1min);
    EXPECT_THAT(first.problems(), Contains(IsProblem("policy_on_hold", "gpu004")));
}

TEST_F(Replication, AHoldEndsByAcceptingTheFilesAndNotByAReload) {
    start_two();
    first.crash();
    ASSERT_TRUE(second.becomes(Role::master));
    remove_gpu004(second);
    second.crash();
    rig.bring_up();
    EXPECT_THAT(first.reload(), FailsWith(ErrorCode::unavailable, "on hold"));
    EXPECT_THAT(ctl(first, {"accept", "files", "--dry-run"}),
                ::testing::ContainsRegex("gains +red .* gpu004"));
    EXPECT_FALSE(is_red("gpu004"));
    ctl(first, {"accept", "files"});
    EXPECT_TRUE(is_red("gpu004"));
    EXPECT_THAT(first.problems(), ElementsAre(IsProblem("standby_missing", "gpu003")));
}

TEST_F(Replication, AMasterThatHandedOverAsItStoppedHoldsEvenAfterAPowerCut) {
    start_two();
    first.stop();
    ASSERT_TRUE(second.becomes(Role::master));
    remove_gpu004(second);
    second.crash();
    cut_the_power();
    keep_watch_on_gpu004();
    rig.bring_up();
    EXPECT_THAT(first.problems(), Contains(IsProblem("policy_on_hold", "gpu003")));
}

TEST_F(Replication, AcceptingPortsThatAreDownNeedsConfirming) {
    start_two();
    first.crash();
    second.crash();
    cut_the_power();
    ASSERT_TRUE(second.becomes(Role::master));
    EXPECT_THAT(ctl(second, {"accept", "ports"}), HasSubstr("--yes drops those"));
    EXPECT_THAT(ctl(second, {"accept", "ports", "--dry-run"}), HasSubstr("gpu002"));
    ctl(second, {"accept", "files"});
    EXPECT_TRUE(is_red("gpu004"));
}

TEST_F(Replication, AHoldForLostStateEndsWhenTheStandbyBringsALogThatThePortsConfirm) {
    start_two();
    remove_gpu004(first);
    second.crash();
    first.crash();
    std::filesystem::resize_file(first.files().path() / "state/state.db", 0);
    keep_watch_on_gpu004();
    rig.bring_up();
    EXPECT_THAT(first.problems(), Contains(IsProblem("policy_on_hold", "gpu004")));
    start_two();
    EXPECT_THAT(first.problems(), IsEmpty());
    EXPECT_THAT(second.problems(), IsEmpty());
}

TEST_F(Replication, AKeywordIsConfirmedWhileEveryKnownHostRuns) {
    for (const Site* site : {&first, &second})
        site->write_policy("partitions: [{name: red, pkey: 0x10, full: [hosts]}]");
    start_two();
    second.crash();
    first.crash();
    ASSERT_TRUE(second.becomes(Role::master));
    EXPECT_THAT(second.problems(), ElementsAre(IsProblem("standby_missing", "gpu001")));
}

TEST_F(Replication, AnOldBackupGivesNothingBackToAHostThatIsDown) {
    rig.bring_up();
    const std::filesystem::path backup =
        first.files().write("backup", finish(rig.loop, first.manager().backup()).value());
    remove_gpu004(first);
    rig.network.unplug({"gpu004"});
    first.crash();
    ASSERT_THAT(migration::restore(backup, first.files().path() / "state"), Succeeds());
    keep_watch_on_gpu004();
    rig.bring_up();
    rig.network.plug({"gpu004"});
    rig.settle();
    EXPECT_THAT(first.problems(), Contains(IsProblem("policy_on_hold", "gpu004")));
}

TEST_F(Replication, TheNewerPolicyWinsWhenASplitHeals) {
    start_two();
    split();
    ASSERT_TRUE(second.becomes(Role::master));
    remove_gpu004(second);
    keep_watch_on_gpu004();
    heal();
    rig.loop.run_for(1min);
    EXPECT_EQ(role_of(first), Role::master);
    EXPECT_EQ(role_of(second), Role::standby);
    EXPECT_THAT(rig.defects(), IsEmpty());
}

TEST_F(Replication, TheRemovalsOfTheLosingSideOfASplitHoldAndItsOtherChangesStandAsLost) {
    start_two();
    split();
    ASSERT_TRUE(second.becomes(Role::master));
    remove_gpu004(second);
    keep_watch_on_gpu004();
    ctl(first, {"partition", "create", "blue"});
    ctl(first, {"partition", "remove", "red", "gpu002"});
    heal();
    rig.loop.run_for(1min);
    EXPECT_FALSE(is_red("gpu002"));
    EXPECT_THAT(rig.defects(), IsEmpty());
    EXPECT_THAT(first.problems(), ElementsAre(IsProblem("changes_lost", "create blue")));
    ctl(first, {"accept", "losses"});
    EXPECT_THAT(first.problems(), IsEmpty());
    EXPECT_THAT(second.problems(), IsEmpty());
}

TEST_F(Replication, TheReplyNamesAStandbyThatDoesNotConfirm) {
    start_three();
    rig.network.set_loss(
        {"gpu003"},
        {.share = 1, .attribute = wire::AttributeId::replica_part, .mad_class = wire::MadClass::replication});
    EXPECT_THAT(ctl(first, {"partition", "remove", "red", "gpu004"}),
                AllOf(HasSubstr("the manager on gpu003"), Not(HasSubstr("gpu005"))));
    rig.loop.run_for(20s);
    EXPECT_THAT(first.problems(), ElementsAre(IsProblem("standby_behind", "gpu003")));

    keep_watch_on_gpu004();
    first.crash();
    EXPECT_TRUE(second.becomes(Role::master, 2s));
    rig.settle();
    EXPECT_THAT(second.problems(), ElementsAre(IsProblem("standby_missing", "gpu001")))
        << "it has the other standby's log";
}

TEST_F(Replication, ItGetsThroughWhenMadsAreLost) {
    rig.network.set_loss({.requests = 0.05, .responses = 0.05});
    start_two();
    remove_gpu004(first);
    EXPECT_THAT(ctl(second, {"partition", "export"}), Not(HasSubstr("gpu004")));
}

TEST_F(Replication, AHostThatIsOffOverAFailoverGetsItsLidAndKeyIndicesBack) {
    start_two();
    ctl(first, {"partition", "create", "blue"});
    ctl(first, {"partition", "add", "blue", "gpu002", "gpu004"});
    remove_gpu004(first);
    const auto before = addresses();
    ASSERT_THAT(rig.keys({"gpu004"}), Contains(0));
    rig.network.unplug({"gpu004"});
    rig.network.reboot("gpu004");
    rig.settle();

    first.crash();
    ASSERT_TRUE(second.becomes(Role::master));
    rig.network.plug({"gpu004"});
    rig.settle();
    EXPECT_EQ(addresses(), before);
}

TEST_F(Replication, AHostCannotTakeAnotherOnesNameAfterAFailover) {
    rig.network.unplug({"gpu003"});
    rig.bring_up();
    rig.network.rename("gpu004", "gone");
    rig.network.rename("gpu005", "gpu004");
    rig.network.plug({"gpu003"});
    start_two();
    first.crash();
    ASSERT_TRUE(second.becomes(Role::master));
    EXPECT_THAT(rig.keys({"gone"}), Contains(red.value()));
    EXPECT_FALSE(is_red("gpu005"));
}

TEST_F(Replication, ADrainedLinkStaysDrained) {
    start_two();
    ASSERT_THAT(ctl(first, {"link", "drain", "leaf03:3"}), Not(HasSubstr("does not have this")));
    first.crash();
    ASSERT_TRUE(second.becomes(Role::master));
    EXPECT_EQ(second.manager().link_holds().size(), 1);
    ctl(second, {"rebalance"});
    EXPECT_EQ(std::ranges::count(rig.network.forwarding_table("leaf03"), PortNumber{3}), 0);
}

TEST_F(Replication, GroupsAndServicesOutliveTheMaster) {
    start_two();
    Host member{rig, "gpu002"};
    Host other{rig, "gpu006"};
    const wire::MemberRecord broadcast = member.join_broadcast(red).record();
    const Gid mgid = gid("ff12:401b:8010::1");
    const Lid mlid = member.join(mgid, broadcast).record().mlid;
    ASSERT_EQ(other.join(mgid, broadcast).status, Status::ok);
    const wire::ServiceRecord service{.service_id = 7,
                                      .gid = member.gid(),
                                      .pkey = red,
                                      .lease_seconds = wire::ServiceRecord::endless_lease};
    ASSERT_EQ(member.ask(Method::set, service, ComponentMask{0x77}).status, Status::ok);
    rig.loop.run_for(1s);
    rig.network.reset_mad_counts();

    first.crash();
    ASSERT_TRUE(second.becomes(Role::master));
    rig.settle();
    EXPECT_EQ(rig.sent(Method::set, wire::AttributeId::multicast_forwarding_table), 0);
    EXPECT_EQ(other.table<wire::ServiceRecord>().size(), 1);
    EXPECT_EQ(other.join(mgid, broadcast).record().mlid, mlid);
}

TEST_F(Replication, AStandbyThatStartsAgainIsSentEverythingAgain) {
    start_two();
    second.crash();
    std::filesystem::remove_all(second.files().path() / "state");
    ASSERT_TRUE(second.becomes(Role::standby));
    rig.settle();
    remove_gpu004(first);
    EXPECT_THAT(ctl(first, {"status"}),
                ::testing::ContainsRegex("standby on gpu003 .*, priority 5, in step"));
    EXPECT_THAT(ctl(second, {"partition", "export"}), Not(HasSubstr("gpu004")));
}

TEST_F(Replication, AManagerWithAnotherSecretIsSentNothingAndNotHandedTheFabric) {
    second.set("sm.priority=15");
    second.write_secrets("shared_secret: 00000000000000000000000000000000\n");
    start_two();
    EXPECT_EQ(rig.network.mads_sent({.mad_class = wire::MadClass::replication}), 0);
    EXPECT_THAT(first.problems(), ElementsAre(IsProblem("standby_not_enrolled", "gpu003"),
                                              IsProblem("secret_differs", "gpu003")));
    EXPECT_THAT(second.problems(), Contains(IsProblem("standby_not_enrolled", "gpu001")));
    EXPECT_TRUE(runs_the_fabric("gpu001"));
}

TEST_F(Replication, AQuietFabricCarriesNone) {
    start_two();
    rig.network.reset_mad_counts();
    rig.loop.run_for(5min);
    EXPECT_EQ(rig.network.mads_sent({.mad_class = wire::MadClass::replication}), 0);
    EXPECT_EQ(rig.network.sets_sent(), 0);
}

TEST_F(Replication, FramesFromAHostWithoutTheSecretDisturbNothing) {
    for (const Site* site : {&first, &second})
        site->write_policy("partitions: [{name: default, pkey: 0x7fff, full: [all]}]");
    start_two();
    rig.network.reset_mad_counts();
    const std::unique_ptr<mad::Transport> tenant = rig.network.attach("gpu002");
    for (const auto attribute : {wire::AttributeId::replica_hello, wire::AttributeId::replica_part,
                                 wire::AttributeId::replica_receipt}) {
        mad::Packet forged{mad::Address::general_services(rig.network.lid({"gpu003"}), 0)};
        forged.mad.set_header({.mad_class = wire::MadClass::replication,
                               .method = Method::set,
                               .transaction = static_cast<unsigned>(attribute),
                               .attribute = attribute});
        forged.mad.set_payload(wire::ReplicaFrame{.session = 5, .nonce = 1, .message = 2, .length = 10});
        ASSERT_THAT(tenant->send(forged, 1s), Succeeds());
    }
    rig.settle();
    EXPECT_EQ(rig.network.mads_sent({wire::MadClass::replication, Method::get_response}), 3);

    rig.network.reset_mad_counts();
    EXPECT_THAT(ctl(first, {"partition", "create", "blue"}), Not(HasSubstr("does not have this")));
    EXPECT_THAT(ctl(second, {"partition", "export"}), HasSubstr("blue"));
    EXPECT_EQ(rig.network.mads_sent({wire::MadClass::replication, {}, wire::AttributeId::replica_hello}), 0);
}

}  // namespace
}  // namespace weft::test
