// Faults that fall into the middle of a pass.
#include "soak/scenario/stage.hpp"

namespace weft::soak {
namespace {

// On a fresh stage each time, the fault comes after one more event of the bring-up.
void at_every_step_of_bring_up(const std::function<void(Stage&)>& fault) {
    for (unsigned steps = 1; !testing::Test::HasFailure(); ++steps) {
        SCOPED_TRACE(testing::Message() << "after step " << steps);
        Stage stage;
        for (const char* host : {"gpu004", "gpu005"}) stage.forbid(host, default_partition.as_full());
        stage.forbid("gpu004", Stage::blue);
        stage.forbid("gpu005", Stage::red);
        ASSERT_THAT(stage.first.start(), test::Succeeds());
        unsigned left = steps;
        stage.loop.run_until([&] { return left-- == 0; }, 1min);
        if (stage.first.has_role(sm::Role::master)) return;
        fault(stage);
        stage.loop.run_for(25s);
        EXPECT_THAT(stage.breaches, IsEmpty());
        EXPECT_THAT(sim::audit(stage.network), IsEmpty());
    }
}

TEST(AtAnyStep, ASwitchThatRebootsLetsNoHostRunWithItsFactoryTable) {
    at_every_step_of_bring_up([](Stage& stage) { stage.network.reboot("leaf02"); });
}

TEST(AtAnyStep, HostsThatChangePlacesDoNotGetEachOthersKeysOrMtu) {
    at_every_step_of_bring_up(
        [](Stage& stage) { stage.swap_places({"gpu004"}, {"leaf02", 2}, {"gpu005"}, {"leaf03", 1}); });
}

TEST(AtAnyStep, ANodeThatIsSilentForAWhileIsBroughtUpAfterwards) {
    for (const char* node : {"gpu004", "spine02"}) {
        at_every_step_of_bring_up([node](Stage& stage) {
            stage.network.silence(node);
            stage.loop.run_for(900ms);
            stage.network.silence(node, false);
        });
    }
}

TEST(AtAnyStep, TheManagersOwnCableCanBeMovedOnItsSwitch) {
    at_every_step_of_bring_up([](Stage& stage) {
        stage.forbid("gpu002", default_partition.as_full());
        stage.swap_places({"gpu001"}, {"leaf01", 1}, {"gpu002"}, {"leaf01", 2});
    });
}

// It passes without the sanitizers too, unless freed memory is soon reused.
TEST(AtAnyStep, AManagerCanEndWhileAPassWaitsForAChangeOfPolicy) {
    for (unsigned steps = 1; steps < 40; ++steps) {
        Stage stage;
        stage.start(stage.first);
        std::optional<Result<policy::Outcome>> reply;
        stage.network.unplug({"leaf03", 4});
        stage.loop.run_for(2ms);
        stage.first.run(Stage::keep_reply(
            stage.first.manager().change_policy(policy::DeletePartition{"blue"}, policy::Requester{"alice"}),
            reply));
        unsigned left = steps;
        stage.loop.run_until([&] { return left-- == 0; }, 1min);
        stage.first.crash();
        stage.start(stage.first);
        EXPECT_THAT(sim::audit(stage.network), IsEmpty());
    }
}

class Races : public testing::Test, protected Stage {};

TEST_F(Races, KeysDoNotGoAstrayAfterTheManagersCableWasMovedUnnoticed) {
    start(first);
    forbid("gpu004", blue);
    network.set_loss({.traps = 1});
    swap_places({"gpu001"}, {"leaf01", 1}, {"gpu003"}, {"leaf02", 1});
    EXPECT_THAT(
        change(first, policy::AddMembers{"blue", {config::HostName{"gpu002"}}, config::Membership::limited}),
        test::Succeeds());
    settle();
    EXPECT_THAT(breaches, IsEmpty());
    EXPECT_TRUE(holds("gpu002", blue.as_limited()));
    EXPECT_THAT(sim::audit(network), IsEmpty());
}

TEST_F(Races, OfTwoManagersThatStartTogetherOnlyTheBetterWrites) {
    second.on_write = [](const wire::Header& /*set*/) { ADD_FAILURE() << "the lesser one writes"; };
    ASSERT_THAT(second.start(), test::Succeeds());
    loop.run_for(200us);
    start(first);
    EXPECT_TRUE(first.has_role(sm::Role::master));
}

TEST_F(Races, ALostSetOfKeysDoesNotMakeAMemberAnOutsiderToTheAdministrator) {
    start(first);
    network.set_loss({"gpu004"}, {.share = 1, .attribute = wire::AttributeId::pkey_table});
    const std::uint64_t passes = first.manager().status().subnet.sweeps;
    std::optional<Result<policy::Outcome>> reply;
    first.run(
        keep_reply(first.manager().change_policy(
                       policy::AddMembers{"blue", {config::HostName{"gpu004"}}, config::Membership::limited},
                       policy::Requester{"alice"}),
                   reply));
    loop.run_until([&] { return first.manager().status().subnet.sweeps > passes; }, 1min);
    const auto snapshot = first.manager().snapshot();
    EXPECT_EQ(
        (*snapshot->keys)[snapshot->fabric->find_end_port(network.guid({"gpu004"})).value()].key_for(red),
        red);
    first.crash();
}

TEST_F(Races, ARemovedHostThatHasJustBeenCutOffIsPending) {
    start(first);
    cut_off("leaf02");
    const Result<policy::Outcome> outcome = remove(first, "red", "gpu004");
    ASSERT_THAT(outcome, test::Succeeds());
    EXPECT_THAT(outcome->pending, Contains(testing::StartsWith("gpu004")));
}

TEST_F(Races, ASwitchThatRebootsAtAnyMomentOfARestartGetsItsLidBack) {
    start(first);
    for (Duration delay{}; delay < 2ms; delay += 40us) {
        first.crash();
        network.unplug({"gpu006"});
        network.plug({"gpu006"});
        ASSERT_THAT(first.start(), test::Succeeds());
        loop.run_for(delay);
        network.reboot("leaf03");
        settle();
        ASSERT_THAT(sim::audit(network), IsEmpty()) << "after " << delay.count() << " ns";
    }
}

TEST_F(Races, AHostThatMissedTheLossOfItsKeyIsToldToRegisterAgain) {
    start(first);
    const unsigned before = network.reregistrations({"gpu004"});
    network.set_loss({"gpu004"}, {.share = 1, .attribute = wire::AttributeId::pkey_table});
    std::ignore = remove(first, "red", "gpu004");
    std::ignore =
        change(first, policy::AddMembers{"red", {config::HostName{"gpu004"}}, config::Membership::full});
    network.set_loss({"gpu004"}, {});
    loop.run_for(1min);
    EXPECT_TRUE(holds("gpu004", red));
    EXPECT_EQ(network.reregistrations({"gpu004"}), before + 1);
}

TEST_F(Races, AHostThatWasCutOffAtATakeoverIsToldToRegisterAgain) {
    start(first);
    first.crash();
    cut_off("leaf02");
    start(first);
    const unsigned before = network.reregistrations({"gpu004"});
    reconnect("leaf02");
    settle();
    EXPECT_EQ(network.reregistrations({"gpu004"}), before + 1);
}

}  // namespace
}  // namespace weft::soak
