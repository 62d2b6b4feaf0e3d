// A reply must not promise a removal that another manager can undo.
#include "soak/scenario/moves.hpp"

namespace weft::soak {
namespace {

TEST(Acknowledgement, IsNotUnreservedIfTheHostIsCutOffWithAStandbyThatLacksTheChange) {
    Reply reply;
    Stage stage;
    stage.start_both_with_a_secret();
    stage.network.silence("gpu003");
    begin_change(stage.first, removal_of("gpu004", "red"), reply);
    ASSERT_TRUE(stage.loop.run_until([&] { return !has_key(stage, "gpu004", Stage::red); }, 2s));
    stage.cut_off("leaf02");
    stage.network.silence("gpu003", false);
    stage.settle();
    ASSERT_TRUE(reply);
    if (*reply) {
        EXPECT_THAT((*reply)->pending, Contains(testing::StartsWith("gpu004")));
    }
}

TEST(Acknowledgement, IsNotUnreservedForADrainByAMasterThatHasLostItsCable) {
    Stage stage;
    stage.start_both_with_a_secret();
    stage.network.unplug({"gpu001"});
    const links::LinkRequest drain{.action = links::LinkAction::drain, .port = "leaf03:3"};
    const Result<links::LinkOutcome> outcome =
        stage.finish(stage.first, stage.first.manager().change_link(drain));
    if (outcome) {
        EXPECT_THAT(outcome->unreplicated, Contains(testing::StartsWith("gpu003")));
    }
}

// A poll has to fall between the last Set and the reply, hence the rounds.
TEST(Acknowledgement, IsNotUnreservedForADrainIfTheMasterLosesItsCableJustAfterWritingIt) {
    std::optional<Result<links::LinkOutcome>> reply;
    Stage stage;
    stage.first.set("sm.flap_half_life=1s");
    stage.first.set("sm.poll_interval=100ms");
    stage.start_both_with_a_secret();
    stage.second.set_disk_full(true);
    for (unsigned round = 0; round < 60; ++round) {
        SCOPED_TRACE(testing::Message() << "in round " << round);
        reply.reset();
        const std::uint64_t passes = stage.first.passes();
        const links::LinkRequest drain{.action = links::LinkAction::drain, .port = "leaf03:3"};
        stage.first.run(Stage::keep_reply(stage.first.manager().change_link(drain), reply));
        ASSERT_TRUE(stage.loop.run_until([&] { return stage.first.passes() > passes; }, 1min));
        stage.network.unplug({"gpu001"});
        stage.loop.run_for(100ms);
        stage.network.plug({"gpu001"});
        stage.loop.run_for(5s);
        ASSERT_TRUE(reply);
        if (*reply) {
            ASSERT_THAT((*reply)->unreplicated, testing::SizeIs(1));
        }
        const links::LinkRequest enable{.action = links::LinkAction::enable, .port = "leaf03:3"};
        ASSERT_THAT(stage.finish(stage.first, stage.first.manager().change_link(enable)), test::Succeeds());
    }
}

// The host is down, so no port can show the removal to the new master.
TEST(Acknowledgement, IsNotGivenForAChangeThatAReturningManagersNewerPolicyOverrules) {
    bool was_answered = false;
    for (unsigned steps = 0; !was_answered && steps < 30 && !testing::Test::HasFailure(); ++steps) {
        SCOPED_TRACE(testing::Message() << "after step " << steps);
        Reply reply;
        Stage stage;
        stage.start_both_with_a_secret();
        stage.second.crash();
        for (const char* host : {"gpu001", "gpu002", "gpu003"})
            ASSERT_THAT(stage.change(stage.first, addition_of(host, "blue")), test::Succeeds());
        stage.first.crash();
        stage.network.unplug({"gpu004"});
        stage.start(stage.second);
        // A standby that has just gone keeps the reply waiting.
        Machine third{stage.loop, stage.network, stage.disks, "gpu005"};
        third.set("counters.enabled=false");
        third.write_secret();
        stage.start(third);
        third.crash();

        begin_change(stage.second, removal_of("gpu004", "red"), reply);
        run_steps(stage, steps);
        was_answered = reply.has_value();
        ASSERT_THAT(stage.first.start(), test::Succeeds());
        ASSERT_TRUE(stage.loop.run_until([&] { return reply.has_value(); }, 1min));
        // A master that has yet to hear of the other cannot know better.
        if (!*reply || !(*reply)->unreplicated.empty() || stage.second.has_role(sm::Role::master)) continue;
        stage.network.plug({"gpu004"});
        stage.settle();
        EXPECT_FALSE(has_key(stage, "gpu004", Stage::red));
    }
}

}  // namespace
}  // namespace weft::soak
