#include "daemon/system_loop.hpp"

#include <atomic>
#include <future>
#include <thread>

#include "support/matchers.hpp"
#include "unit/daemon/real_time.hpp"

namespace weft::daemon {
namespace {

using testing::ElementsAre;

class RealLoop : public testing::Test {
protected:
    std::unique_ptr<SystemLoop> loop = SystemLoop::create().value();
};

TEST_F(RealLoop, TimersRunInOrderAndNeverEarly) {
    const TimePoint start = loop->now();
    std::vector<int> order;
    const Timer last = loop->at(start + 6ms, [&] { loop->stop(); });
    const Timer second = loop->at(start + 3ms, [&] { order.push_back(2); });
    const Timer first = loop->at(start + 1ms, [&] { order.push_back(1); });
    std::ignore = loop->at(start + 2ms, [&] { order.push_back(0); });

    EXPECT_THAT(loop->run(), test::Succeeds());
    EXPECT_THAT(order, ElementsAre(1, 2));
    EXPECT_GE(loop->now(), start + 6ms);
}

TEST_F(RealLoop, ANearTimerIsNotHeldUpByAFarOne) {
    const Timer far = loop->after(24h, [] {});
    Timer near;
    loop->post([&] { near = loop->after(1ms, [&] { loop->stop(); }); });

    EXPECT_THAT(loop->run(), test::Succeeds());
}

TEST_F(RealLoop, TimersThatAreAlwaysDueDoNotStarveInput) {
    Timer spinner;
    int spins = 0;
    Callback spin = [&] {
        if (++spins == 10) loop->post([&] { loop->stop(); });
        spinner = loop->at(TimePoint{}, spin);
    };
    spin();

    EXPECT_THAT(loop->run(), test::Succeeds());
}

TEST_F(RealLoop, InputThatNeverEndsDoesNotStarveTimers) {
    Callback again = [&] { loop->post(again); };
    again();
    const Timer timer = loop->after(1ms, [&] { loop->stop(); });

    EXPECT_THAT(loop->run(), test::Succeeds());
}

TEST_F(RealLoop, AnAnswerThatIsWaitingBeatsItsOverdueTimeout) {
    Timer timeout = loop->after(0s, [&] { loop->stop(fail(ErrorCode::timeout, "timed out")); });
    loop->post([&] {
        timeout = {};
        loop->stop();
    });

    EXPECT_THAT(loop->run(), test::Succeeds());
}

TEST_F(RealLoop, JobsRunOffTheLoopAndEndOnItInOrder) {
    const auto own_thread = std::this_thread::get_id();
    std::vector<int> ended;
    const auto worker = loop->make_worker("a name longer than a thread may have");
    for (const int job : {1, 2, 3}) {
        worker->submit([&] { EXPECT_NE(std::this_thread::get_id(), own_thread); },
                       [&, job] {
                           EXPECT_EQ(std::this_thread::get_id(), own_thread);
                           ended.push_back(job);
                       });
    }

    ASSERT_TRUE(run_until(*loop, [&] { return ended.size() == 3; }));
    EXPECT_THAT(ended, ElementsAre(1, 2, 3));
}

TEST_F(RealLoop, DestroyingAWorkerFinishesItsJobAndReportsNothing) {
    std::promise<void> begun;
    std::atomic<bool> is_finished = false;
    auto worker = loop->make_worker("worker");
    worker->submit(
        [&] {
            begun.set_value();
            std::this_thread::sleep_for(5ms);
            is_finished = true;
        },
        [] { ADD_FAILURE() << "done was called"; });
    begun.get_future().wait();

    worker.reset();
    EXPECT_TRUE(is_finished);
    loop->post([&] { loop->stop(); });
    EXPECT_THAT(loop->run(), test::Succeeds());
}

}  // namespace
}  // namespace weft::daemon
