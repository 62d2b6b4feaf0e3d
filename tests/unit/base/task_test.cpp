#include "base/task.hpp"

#include <gmock/gmock.h>

#include "base/waiting.hpp"
#include "support/await.hpp"

namespace weft {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class Tasks : public testing::Test {
protected:
    static Task<int> at_once(int value) { co_return value; }

    Task<int> slowly(int value) {
        co_await sleep_for(loop, 1s);
        if (value < 0) throw std::domain_error{"negative"};
        co_return value;
    }

    Task<> note_after(Duration delay, int mark) {
        co_await sleep_for(loop, delay);
        notes.push_back(mark);
    }

    Task<> note_when_signalled(int mark, TimePoint deadline = TimePoint::max()) {
        co_await signal.wait_until(deadline);
        notes.push_back(mark);
    }

    Task<> note_result_of_job(std::function<int()> job) {
        const int result = co_await compute_on(*worker, std::move(job));
        notes.push_back(result);
    }

    Task<> join_two() {
        TaskGroup both;
        both.spawn(note_after(2s, 2));
        both.spawn(note_after(1s, 1));
        co_await both.join();
        notes.push_back(3);
    }

    VirtualLoop loop;
    const TimePoint start = loop.now();
    Signal signal{loop};
    std::vector<int> notes;
    std::unique_ptr<Worker> worker = loop.make_worker("test");
    std::optional<TaskGroup> group{std::in_place};
};

TEST_F(Tasks, DoNothingUntilStarted) {
    const Task<> idle = note_after(0s, 1);
    loop.run_for(1s);
    EXPECT_THAT(notes, IsEmpty());
}

TEST_F(Tasks, HandValuesToTheirCaller) {
    const auto sum = [](Task<int> one, Task<int> other) -> Task<int> {
        const int first = co_await one;
        co_return first + co_await other;
    };
    EXPECT_EQ(test::finish(loop, sum(slowly(2), at_once(3))), 5);
    EXPECT_EQ(loop.now() - start, 1s);
}

TEST_F(Tasks, HandExceptionsToTheirCaller) {
    const auto caught = [](Task<int> task) -> Task<std::string> {
        try {
            co_await task;
        } catch (const std::domain_error& error) {
            co_return error.what();
        }
        co_return "nothing";
    };
    EXPECT_EQ(test::finish(loop, caught(slowly(-1))), "negative");
}

TEST_F(Tasks, ThatNeverWaitDoNotGrowTheStack) {
    const auto count = []() -> Task<int> {
        int total = 0;
        while (total < 300'000) total += co_await at_once(1);
        co_return total;
    };
    EXPECT_EQ(test::finish(loop, count()), 300'000);
}

TEST_F(Tasks, RunSideBySideAndAreJoined) {
    test::finish(loop, join_two());
    EXPECT_THAT(notes, ElementsAre(1, 2, 3));
    EXPECT_EQ(loop.now() - start, 2s);
}

TEST_F(Tasks, AreCancelledWithAllThatTheyStarted) {
    group->spawn(join_two());
    loop.run_for(1500ms);
    group.reset();
    loop.run_for(1min);
    EXPECT_THAT(notes, ElementsAre(1));
}

TEST_F(Tasks, ReleaseWhatTheyHoldWhenCancelled) {
    const auto hold = [](std::shared_ptr<int> /*held*/, Task<> wait) -> Task<> { co_await wait; };
    const auto token = std::make_shared<int>();
    group->spawn(hold(token, signal.wait()));
    EXPECT_EQ(token.use_count(), 2);
    group.reset();
    EXPECT_EQ(token.use_count(), 1);
}

TEST_F(Tasks, TakeItemsInOrderAsLanesComeFree) {
    const std::vector seconds{5, 1, 2, 3};
    const auto step = [&](int count) { return note_after(count * 1s, count); };
    test::finish(loop, for_each_concurrently(seconds, 2, step));
    EXPECT_THAT(notes, ElementsAre(1, 2, 5, 3));
    EXPECT_EQ(loop.now() - start, 6s);
}

TEST_F(Tasks, ASignalWakesItsWaitersOnceOnALaterTurn) {
    group->spawn(note_when_signalled(1));
    group->spawn(note_when_signalled(2));
    signal.notify_all();
    signal.notify_all();
    group->spawn(note_when_signalled(3));
    EXPECT_THAT(notes, IsEmpty());
    loop.run_for(1h);
    EXPECT_THAT(notes, ElementsAre(1, 2));
}

TEST_F(Tasks, AWaitForASignalEndsAtItsDeadline) {
    test::finish(loop, note_when_signalled(1, start + 3s));
    EXPECT_EQ(loop.now() - start, 3s);
}

TEST_F(Tasks, AWaiterCancelledAfterTheSignalDoesNotWake) {
    group->spawn(note_when_signalled(1));
    signal.notify_all();
    group.reset();
    signal.notify_all();
    loop.run_for(1s);
    EXPECT_THAT(notes, IsEmpty());
}

TEST_F(Tasks, AWorkerRunsJobsLaterAndInOrder) {
    int jobs = 0;
    group->spawn(note_result_of_job([&] { return ++jobs; }));
    group->spawn(note_result_of_job([&] { return ++jobs * 10; }));
    EXPECT_EQ(jobs, 0);
    loop.run_for(0s);
    EXPECT_THAT(notes, ElementsAre(1, 20));
}

TEST_F(Tasks, AJobOutlivesItsCancelledTask) {
    int jobs = 0;
    group->spawn(note_result_of_job([&] { return ++jobs; }));
    group.reset();
    loop.run_for(1s);
    EXPECT_EQ(jobs, 1);
    EXPECT_THAT(notes, IsEmpty());
}

TEST_F(Tasks, ADestroyedWorkerDropsWhatIsLeft) {
    worker->submit([&] { notes.push_back(1); }, [&] { notes.push_back(2); });
    ASSERT_TRUE(loop.run_until([&] { return !notes.empty(); }));
    worker.reset();
    loop.run_for(1s);
    EXPECT_THAT(notes, ElementsAre(1));
}

}  // namespace
}  // namespace weft
