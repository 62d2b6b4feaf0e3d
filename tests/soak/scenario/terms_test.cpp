// Nothing leaves a manager whose term has ended.
#include <deque>

#include "soak/scenario/moves.hpp"

namespace weft::soak {
namespace {

class EndOfTerm : public testing::Test, protected Stage {
protected:
    // The first manager has Sets on the wire, more queued behind them, and changes waiting for their turn.
    void fill_the_queues() {
        first.set("sm.smp_window=1");
        // So the first never has a second term.
        second.set("sm.priority=12");
        second.set("sm.fail_back=false");
        start_both_with_a_secret();
        unsigned sets = 0;
        first.on_write = [&](const wire::Header& /*set*/) { ++sets; };
        begin_change(
            first,
            policy::AddMembers{
                "blue", {config::Keyword::switches, config::HostName{"gpu002"}}, config::Membership::limited},
            replies.emplace_back());
        ASSERT_TRUE(loop.run_until([&] { return sets > 0; }, 1min));
        first.on_write = {};
        for (int count = 0; count < 100; ++count)
            begin_change(first, addition_of("gpu004", "blue"), replies.emplace_back());
    }

    void expect_silence_from_the_first() {
        const std::uint64_t revision = second.manager().policy()->revision.number;
        first.on_write = [](const wire::Header& set) {
            ADD_FAILURE() << "it sends a Set of " << static_cast<unsigned>(set.attribute);
        };
        first.thaw();
        loop.run_for(1min);
        for (const Reply& reply : replies) EXPECT_THAT(reply.value(), testing::Not(test::Succeeds()));
        for (const Machine* machine : {&first, &second})
            EXPECT_EQ(machine->manager().policy()->revision.number, revision);
        EXPECT_FALSE(has_key(*this, "gpu004", blue.as_full()));
    }

    std::deque<Reply> replies;
};

TEST_F(EndOfTerm, AMasterThatWakesWithFullQueuesSendsNoSetAndTakesNoChange) {
    fill_the_queues();
    first.freeze();
    for (int count = 0; count < 100; ++count)
        begin_change(first, addition_of("gpu004", "blue"), replies.emplace_back());
    settle();
    ASSERT_THAT(remove(second, "red", "gpu002"), test::Succeeds());
    expect_silence_from_the_first();
    EXPECT_FALSE(has_key(*this, "gpu002", red));
}

TEST_F(EndOfTerm, NorDoesOneWhoseCableWasOutWhileTheStandbyTookOver) {
    first.set("sm.master_timeout=1h");
    fill_the_queues();
    first.freeze();
    network.unplug({"gpu001"});
    settle();
    ASSERT_TRUE(second.has_role(sm::Role::master));
    network.plug({"gpu001"});
    expect_silence_from_the_first();
}

// The other may have come back meanwhile, and cleared the PortStateChange bits that this one relies on.
TEST_F(EndOfTerm, ComesWithAStallEvenWhileTheOtherManagerIsOutOfSight) {
    start_both_with_a_secret();
    cut_off("leaf01");
    settle();
    ASSERT_TRUE(second.has_role(sm::Role::master));
    second.freeze();
    loop.run_for(7s);
    second.thaw();
    EXPECT_FALSE(second.has_role(sm::Role::master));
    settle();
    EXPECT_TRUE(second.has_role(sm::Role::master));
}

TEST(Stall, DuringACheckOfTheCablingDoesNotPutOffTheNext) {
    for (std::uint64_t jobs = 0; jobs < 8; ++jobs) {
        Stage stage;
        stage.start(stage.first);
        stage.cut_off("leaf03");
        const std::uint64_t before = stage.loop.jobs_run();
        stage.loop.run_until([&] { return stage.loop.jobs_run() > before + jobs; }, 10s);
        stage.first.freeze();
        stage.loop.run_for(1min);
        stage.first.thaw();
        stage.settle();
        EXPECT_FALSE(stage.first.manager().status().is_healthy()) << "after job " << jobs;

        stage.reconnect("leaf03");
        stage.settle();
        EXPECT_TRUE(stage.first.manager().status().is_healthy()) << "after job " << jobs;
    }
}

}  // namespace
}  // namespace weft::soak
