#include "config/policy_writer.hpp"
#include "simulation/rig.hpp"

namespace weft::test {
namespace {

using config::HostName;
using config::Membership;

constexpr std::string_view two_tenants = R"(partitions:
  - {name: a, pkey: 0x10, full: ["gpu[002-003]"]}
  - {name: b, pkey: 0x20, full: [gpu004]}
)";

policy::AddMembers add(std::string partition, config::Selector who, Membership as = Membership::full) {
    return {std::move(partition), {std::move(who)}, as};
}

policy::RemoveMembers remove(std::string partition, config::Selector who) {
    return {std::move(partition), {std::move(who)}};
}

std::string many_partitions(unsigned count, std::string_view member) {
    std::string text = "partitions:\n";
    for (unsigned key = 1; key <= count; ++key) {
        text += fmt::format("  - {{name: p{0}, pkey: {0:#x}, full: [{1}]}}\n", key, member);
    }
    return text;
}

sim::Topology tree_with_spares() {
    sim::Topology topology = sim::fat_tree({.leaves = 2, .spines = 2, .hosts_per_leaf = 3});
    topology.add_host("spare");
    topology.add_host("tiny", 1, {.pkey_capacity = 2});
    return topology;
}

class Tenancy : public ::testing::Test {
protected:
    void start(std::string_view policy = two_tenants) {
        rig.site.write_policy(policy);
        rig.bring_up();
        rig.network.reset_mad_counts();
    }

    void restart() {
        rig.site.crash();
        rig.bring_up();
    }

    std::string exported() const { return to_yaml(rig.site.manager().policy()->intent.policy); }

    Rig rig{tree_with_spares()};
};

TEST_F(Tenancy, AddingOneHostCostsFourSmpsAndSurvivesARestart) {
    rig.site.set("protection.m_key_lease=0s");  // renewals would be counted too
    start();
    const auto outcome = rig.site.change(add("a", HostName{"gpu005"}));
    ASSERT_THAT(outcome, Succeeds());
    EXPECT_TRUE(outcome->written);
    EXPECT_EQ(rig.smps_sent(), 4);
    rig.network.reboot("gpu005");
    restart();
    EXPECT_THAT(rig.keys({"gpu005"}), ElementsAre(0x7fff, 0x8010));
}

TEST_F(Tenancy, AHostListedByNameIsRemovedByItsGuidAndStaysOutAcrossEditsOfTheFile) {
    start();
    EXPECT_THAT(rig.site.change(remove("a", rig.network.guid({"gpu002"}))), Succeeds());
    EXPECT_THAT(rig.site.reload("partitions: [{name: a, pkey: 0x10, full: [hosts]}]"), Succeeds());
    restart();
    EXPECT_THAT(rig.keys({"gpu002"}), ElementsAre(0x7fff));
    EXPECT_THAT(rig.keys({"gpu006"}), ElementsAre(0x7fff, 0x8010));
}

TEST_F(Tenancy, MembersOfAnOpenSmFileCanBeChangedWhereItsOrderMatters) {
    start(fmt::format("a=0x10 : ALL=full, {}=limited, {}=limited;", rig.guid({"gpu002"}),
                      rig.guid({"gpu003"})));
    EXPECT_THAT(rig.site.change(remove("a", HostName{"gpu002"})), Succeeds());
    EXPECT_THAT(rig.site.change(add("a", HostName{"gpu004"}, Membership::limited)), Succeeds());
    restart();
    EXPECT_THAT(rig.keys({"gpu002"}), ElementsAre(0x7fff));
    EXPECT_THAT(rig.keys({"gpu003"}), ElementsAre(0x7fff, 0x0010));
    EXPECT_THAT(rig.keys({"gpu004"}), ElementsAre(0x7fff, 0x0010));
    EXPECT_THAT(rig.keys({"gpu005"}), ElementsAre(0x7fff, 0x8010));
}

TEST_F(Tenancy, AnAdditionDoesNotFollowItsKeyToAnotherTenant) {
    start();
    EXPECT_THAT(rig.site.change(add("a", HostName{"gpu005"})), Succeeds());
    EXPECT_THAT(rig.site.reload("partitions: [{name: newcomer, pkey: 0x10, full: [gpu006]}]"),
                FailsWith(ErrorCode::conflict, "rename a (0x0010) to newcomer"));
    EXPECT_THAT(rig.site.change(policy::ReadFiles{.force = true}), Succeeds());
    EXPECT_THAT(rig.keys({"gpu005"}), ElementsAre(0x7fff));
}

TEST_F(Tenancy, EditsAreForgottenOnceTheFileSaysTheSame) {
    start();
    EXPECT_THAT(rig.site.change(add("a", HostName{"gpu005"})), Succeeds());
    EXPECT_THAT(rig.site.change(remove("b", HostName{"gpu004"})), Succeeds());
    EXPECT_THAT(rig.site.change(policy::CreatePartition{{.name = "c"}}), Succeeds());
    EXPECT_THAT(rig.site.reload(exported()), Succeeds());
    EXPECT_TRUE(rig.site.manager().policy()->revision.edits.empty());

    EXPECT_THAT(rig.site.reload(two_tenants), Succeeds());
    EXPECT_THAT(rig.keys({"gpu005"}), ElementsAre(0x7fff));
}

TEST_F(Tenancy, AnOldExportBringsNoRemovedMemberOrDeletedPartitionBack) {
    start();
    EXPECT_THAT(rig.site.change(policy::CreatePartition{{.name = "c", .members = {{HostName{"gpu005"}}}}}),
                Succeeds());
    EXPECT_THAT(rig.site.change(policy::CreatePartition{{.name = "d", .members = {{HostName{"gpu006"}}}}}),
                Succeeds());
    rig.site.write_policy(exported());
    EXPECT_THAT(rig.site.change(remove("c", HostName{"gpu005"})), Succeeds());
    EXPECT_THAT(rig.site.change(policy::DeletePartition{"d"}), Succeeds());
    restart();
    EXPECT_THAT(rig.keys({"gpu005"}), ElementsAre(0x7fff));
    EXPECT_THAT(rig.keys({"gpu006"}), ElementsAre(0x7fff));
}

TEST_F(Tenancy, TheFilesCanRevokeWhatTheApiAdded) {
    start();
    EXPECT_THAT(rig.site.change(add("a", HostName{"gpu002"})), Succeeds());
    EXPECT_THAT(rig.site.change(add("a", HostName{"gpu005"})), Succeeds());
    EXPECT_THAT(
        rig.site.reload("partitions: [{name: a, pkey: 0x10, full: [gpu003], except: [gpu005]}]"),
        FailsWith(ErrorCode::conflict, "the API added gpu005 to a, and the files now remove gpu005 from a"));
    EXPECT_THAT(rig.site.change(policy::ReadFiles{.force = true}), Succeeds());
    EXPECT_THAT(rig.keys({"gpu002"}), ElementsAre(0x7fff));
    EXPECT_THAT(rig.keys({"gpu005"}), ElementsAre(0x7fff));
}

TEST_F(Tenancy, AnExceptionByNameAlsoKeepsOutACardThatIsNotPinned) {
    start("partitions: [{name: a, pkey: 0x10, full: [hosts], except: [gpu004]}]");
    rig.network.rename("spare", "gpu004 mlx5_0");
    rig.network.move_cable({"gpu004"}, {"spare"});
    rig.settle();
    EXPECT_THAT(rig.keys({"spare"}), ElementsAre(0x7fff));
}

TEST_F(Tenancy, AnUndoAfterAPinDoesNotReachPastIt) {
    start();
    EXPECT_THAT(rig.site.change(remove("a", HostName{"gpu003"})), Succeeds());
    EXPECT_THAT(rig.site.change(policy::PinName{"gpu[004-005]"}), Succeeds());
    EXPECT_THAT(rig.site.change(policy::Undo{}).value().ports, IsEmpty());
    EXPECT_THAT(rig.keys({"gpu003"}), ElementsAre(0x7fff));
}

TEST_F(Tenancy, MistakesAreRefusedAndAudited) {
    start("partitions: [{name: a, pkey: 0x10, full: [hosts]}]");
    EXPECT_THAT(rig.site.change(remove("a", HostName{"gpu02"})),
                FailsWith(ErrorCode::not_found, "not a member"));
    EXPECT_THAT(rig.site.change(add("z", HostName{"gpu002"})),
                FailsWith(ErrorCode::not_found, "no partition"));
    EXPECT_THAT(rig.site.change(add("a", HostName{"gpu002"}, Membership::limited)),
                FailsWith(ErrorCode::conflict, "keyword"));
    EXPECT_THAT(rig.site.change(policy::DeletePartition{"0x7fff"}), FailsWith(ErrorCode::refused, "default"));
    EXPECT_EQ(rig.network.sets_sent(), 0);

    const auto trail = finish(rig.loop, rig.site.manager().audit_trail(10)).value();
    ASSERT_EQ(trail.size(), 5);
    EXPECT_EQ(trail[0].who, "alice");
    EXPECT_EQ(trail[0].what, "delete 0x7fff");
    EXPECT_EQ(trail[4].revision, 1);
}

TEST_F(Tenancy, AMemberThatIsDownIsPendingAndGetsItsKeyWhenItReturns) {
    start();
    rig.network.unplug({"gpu005"});
    rig.settle();
    EXPECT_THAT(rig.site.change(add("a", HostName{"gpu005"})).value().pending, ElementsAre("gpu005"));
    rig.network.plug({"gpu005"});
    rig.settle();
    EXPECT_THAT(rig.keys({"gpu005"}), ElementsAre(0x7fff, 0x8010));
}

TEST_F(Tenancy, UndoWalksBackAndOutlastsARestartButNotAReload) {
    start();
    EXPECT_THAT(rig.site.reload("partitions: [{name: a, pkey: 0x10, full: [gpu005]}]"), Succeeds());
    EXPECT_THAT(rig.site.change(policy::DeletePartition{"a"}), Succeeds());
    EXPECT_THAT(rig.site.change(policy::Undo{}), Succeeds());
    EXPECT_THAT(rig.keys({"gpu005"}), ElementsAre(0x7fff, 0x8010));
    EXPECT_THAT(rig.site.change(policy::Undo{}), Succeeds());
    EXPECT_THAT(rig.site.change(policy::Undo{}), FailsWith(ErrorCode::not_found, "no earlier"));
    restart();
    EXPECT_THAT(rig.keys({"gpu005"}), ElementsAre(0x7fff));
    EXPECT_THAT(rig.site.problems(), ElementsAre(IsProblem("policy_undone", "")));
    EXPECT_THAT(rig.site.reload(), Succeeds());
    EXPECT_THAT(rig.keys({"gpu005"}), ElementsAre(0x7fff, 0x8010));
}

TEST_F(Tenancy, ABrokenEmptyOrMissingFileAtStartLeavesTheStoredPolicyInForce) {
    start();
    for (const char* text : {"partitions: [{name: a", "", static_cast<const char*>(nullptr)}) {
        if (text != nullptr) rig.site.write_policy(text);
        if (text == nullptr) std::filesystem::remove(rig.site.files().path() / "partitions.yaml");
        rig.network.reboot("gpu002");
        restart();
        EXPECT_THAT(rig.keys({"gpu002"}), ElementsAre(0x7fff, 0x8010));
        EXPECT_THAT(rig.site.problems(),
                    ElementsAre(IsProblem("policy_refused", "the last good policy stays")));
    }
}

TEST_F(Tenancy, WithNoPolicyAndNoStateTheTenantsTablesAreKept) {
    rig.site.set("protection.m_keys=false");
    start("partitions: [{name: a, pkey: 0x10, full: [gpu002], limited: [gpu003], index0: true}]");
    rig.site.crash();
    rig.tamper_with_keys({"gpu004"}, {0x7fff, 0x8010});
    Site fresh{rig.loop, rig.network};
    ASSERT_TRUE(fresh.becomes(sm::Role::master));
    EXPECT_THAT(rig.keys({"gpu002"}), ElementsAre(0x8010, 0x7fff));
    EXPECT_THAT(rig.keys({"gpu003"}), ElementsAre(0x0010, 0x7fff));
    EXPECT_THAT(fresh.problems(), ElementsAre(IsProblem("policy_on_hold", "state is missing")));
    ASSERT_THAT(fresh.change(policy::AcceptPorts{.is_confirmed = true}), Succeeds());
    EXPECT_THAT(rig.keys({"gpu003"}), ElementsAre(0x0010, 0x7fff));
    EXPECT_THAT(rig.keys({"gpu004"}), ElementsAre(0x7fff)) << "its switch port never allowed that key";
    EXPECT_THAT(fresh.problems(), ElementsAre(IsProblem("policy_adopted", "export")));
    EXPECT_THAT(to_yaml(fresh.manager().policy()->intent.policy), HasSubstr(rig.guid({"gpu002"})));
}

TEST_F(Tenancy, APolicyThatOverflowsASwitchPortOrClaimsIndex0TwiceIsRefused) {
    start();
    EXPECT_THAT(rig.site.reload(many_partitions(32, "gpu002")),
                FailsWith(ErrorCode::conflict, "leaf01:2 holds 32"));
    EXPECT_THAT(rig.site.reload("partitions: [{name: a, pkey: 0x10, full: [gpu002], index0: true},"
                                " {name: b, pkey: 0x20, full: [gpu002], index0: true}]"),
                FailsWith(ErrorCode::conflict, "gpu002"));
    EXPECT_EQ(rig.network.sets_sent(), 0);
    EXPECT_THAT(rig.site.reload(many_partitions(31, "gpu002")), Succeeds());
}

TEST_F(Tenancy, APortThatComesLaterAndIsTooSmallGetsFewerKeysAndBlocksNoEdit) {
    start(many_partitions(3, "hosts"));
    rig.network.connect({"tiny"}, {"leaf01", 6});
    rig.settle();
    EXPECT_THAT(rig.keys({"tiny"}), ElementsAre(0x7fff, 0x8001));
    EXPECT_TRUE(rig.enforces({"leaf01", 6}));
    EXPECT_THAT(rig.site.problems(), ElementsAre(IsProblem("pkey_table_full", "tiny")));
    EXPECT_THAT(rig.site.change(remove("p1", HostName{"gpu002"})), Succeeds());
}

TEST_F(Tenancy, AClaimOnIndex0SaysWhatItMoves) {
    start();
    const auto report = rig.site.reload("partitions: [{name: a, pkey: 0x10, full: [gpu002], index0: true}]");
    EXPECT_EQ(report.value().policy.ports.at(0).moved.size(), 2);
    EXPECT_THAT(report->policy.notes, ElementsAre(HasSubstr("moves live keys")));
    EXPECT_THAT(rig.keys({"gpu002"}), ElementsAre(0x8010, 0, 0x7fff));
}

TEST_F(Tenancy, AFreedIndexIsNotGivenToTheNextTenantEvenAfterARestart) {
    start();
    EXPECT_THAT(rig.site.change(remove("a", HostName{"gpu002"})), Succeeds());
    restart();
    EXPECT_THAT(rig.site.change(add("b", HostName{"gpu002"})), Succeeds());
    EXPECT_THAT(rig.keys({"gpu002"}), ElementsAre(0x7fff, 0, 0x8020));
}

TEST_F(Tenancy, TheCardsOfOneHostShareItsNameButUnrelatedNodesDoNot) {
    rig.network.rename("gpu003", "gpu002 mlx5_1");
    rig.network.rename("gpu005", "gpu004 mlx5_0");
    start();
    EXPECT_THAT(rig.keys({"gpu003"}), ElementsAre(0x7fff, 0x8010));
    EXPECT_THAT(rig.keys({"gpu004"}), ElementsAre(0x7fff));
    EXPECT_THAT(rig.site.problems(), Contains(IsProblem("name_contested", "gpu004")));
    EXPECT_THAT(rig.site.change(policy::PinName{"gpu004"}),
                FailsWith(ErrorCode::ambiguous, "give the GUIDs"));
    EXPECT_THAT(rig.site.change(policy::PinName{"gpu004", {rig.network.guid({"gpu004"})}}), Succeeds());
    EXPECT_THAT(rig.keys({"gpu004"}), ElementsAre(0x7fff, 0x8020));
}

TEST_F(Tenancy, ANewCardTakesThePlaceOfTheOldWhereThePolicyHasItsGuid) {
    const Guid old_card = rig.network.guid({"gpu004"});
    start(
        fmt::format("partitions:\n- {{name: a, pkey: 0x10, full: [{0}]}}\n"
                    "- {{name: b, pkey: 0x20, full: [hosts], except: [{0}]}}\n"
                    "- {{name: c, pkey: 0x30, full: [gpu004]}}\n"
                    "- {{name: d, pkey: 0x40, full: [{0}], except: [gpu004]}}",
                    old_card));
    ASSERT_THAT(rig.site.change(remove("c", old_card)), Succeeds());
    rig.network.rename("spare", "gpu004 mlx5_0");
    rig.network.move_cable({"gpu004"}, {"spare"});
    rig.settle();
    EXPECT_THAT(rig.site.change(policy::PinName{"gpu004"}).value().notes,
                Contains(HasSubstr("now holds for its new one")));
    restart();
    EXPECT_THAT(rig.keys({"spare"}),
                AllOf(Contains(0x8010), Not(Contains(0x8020)), Not(Contains(0x8030)), Not(Contains(0x8040))));

    rig.network.move_cable({"gpu006"}, {"gpu004"});
    rig.settle();
    EXPECT_THAT(rig.keys({"gpu004"}), AllOf(Contains(0x7fff), Not(Contains(0x8010))));
}

TEST_F(Tenancy, WhereOldAndNewPortsCannotBePairedOnlyExceptionsPassOn) {
    start(
        fmt::format("partitions:\n- {{name: a, pkey: 0x10, full: [{0}]}}\n"
                    "- {{name: b, pkey: 0x20, full: [gpu004], except: [{0}]}}",
                    rig.network.guid({"gpu004"})));
    rig.network.unplug({"gpu004"});
    rig.settle();
    const policy::PinName two_cards{"gpu004", {rig.network.guid({"gpu005"}), rig.network.guid({"gpu006"})}};
    EXPECT_THAT(rig.site.change(two_cards).value().notes,
                Contains(HasSubstr("only the `except` entries of")));
    for (const char* host : {"gpu005", "gpu006"}) EXPECT_THAT(rig.keys({host}), ElementsAre(0x7fff));
}

TEST_F(Tenancy, TheNodeNameMapComesBeforeDescriptions) {
    const sim::Hardware& hardware = rig.network.hardware();
    const Guid node = hardware[hardware.node_named("gpu006")].guid;
    rig.site.set("names.map_file=" +
                 rig.site.files().write("map", fmt::format("{} \"gpu004\"\n", node)).native());
    start();
    EXPECT_THAT(rig.keys({"gpu006"}), ElementsAre(0x7fff, 0x8020));
    EXPECT_THAT(rig.keys({"gpu004"}), ElementsAre(0x7fff));
}

TEST_F(Tenancy, AForgedKeyBecomesOneEventThatNamesTheOffender) {
    start();
    rig.network.traffic().add_flow({.source = {"gpu004"},
                                    .destination = {"gpu002"},
                                    .rate = BitRate::gigabits(1),
                                    .forged_key = PKey{0x8010}});
    rig.loop.run_for(30s);
    const std::deque<Event>& events = rig.site.manager().events().latest();
    EXPECT_EQ(std::ranges::count(events, "bad_pkey", &Event::kind), 1);
    EXPECT_EQ(events.back().message,
              "gpu004 mlx5_0 sent a packet with P_Key 0x8010 to gpu002 mlx5_0, and leaf02:1 dropped it");
}

TEST_F(Tenancy, VerifyReportsDriftAndMendsItAndSoDoesTheBackgroundPass) {
    start();
    EXPECT_THAT(finish(rig.loop, rig.site.manager().verify()).value().drift, IsEmpty());
    rig.tamper_with_keys({"gpu005"}, {0xffff, 0x8020});
    const sm::Verification found = finish(rig.loop, rig.site.manager().verify()).value();
    ASSERT_EQ(found.drift.size(), 1);
    EXPECT_EQ(found.drift[0].port, "gpu005 mlx5_0");
    EXPECT_TRUE(found.drift[0].mended);

    rig.tamper_with_keys({"leaf01", 2}, {0xffff});
    rig.loop.run_for(1min);
    EXPECT_THAT(rig.keys({"leaf01", 2}), ElementsAre(0x7fff, 0x8010));
    EXPECT_THAT(rig.site.manager().events().latest().back().message, HasSubstr("drift on leaf01:2"));
}

}  // namespace
}  // namespace weft::test
