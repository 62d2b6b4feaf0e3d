#include <gmock/gmock.h>

#include "base/virtual_loop.hpp"

namespace weft {
namespace {

class Timers : public testing::Test {
protected:
    Timer write_after(Duration delay, char letter) {
        return loop.after(delay, [this, letter] { written += letter; });
    }

    VirtualLoop loop;
    const TimePoint start = loop.now();
    std::string written;
};

TEST_F(Timers, RunByDeadlineAndThenInTheOrderMade) {
    const std::array timers{write_after(2s, 'c'), write_after(1s, 'a'), write_after(1s, 'b'),
                            write_after(3s, 'd')};
    loop.run_for(2s);
    EXPECT_EQ(written, "abc");
    EXPECT_FALSE(timers[0].is_pending());
    EXPECT_TRUE(timers[3].is_pending());
}

TEST_F(Timers, AreCancelledWhenDestroyedOrReplacedButNotWhenMoved) {
    std::ignore = write_after(1s, 'a');
    Timer timer = write_after(1s, 'b');
    timer = write_after(1s, 'c');
    const Timer moved = std::move(timer);
    loop.run_for(1s);
    EXPECT_EQ(written, "c");
}

TEST_F(Timers, MayBeReplacedByTheirOwnCallback) {
    Timer timer;
    timer = loop.after(1s, [&, word = std::string(100, 'a')] {
        timer = write_after(1s, 'b');
        written += word.back();
    });
    loop.run_for(2s);
    EXPECT_EQ(written, "ab");
}

TEST_F(Timers, ThatAreOverdueWaitTheirTurnAndDoNotTurnTimeBack) {
    const Timer overdue = write_after(-1s, 'a');
    EXPECT_EQ(written, "");
    ASSERT_TRUE(loop.run_until([&] { return written == "a"; }));
    EXPECT_EQ(loop.now(), start);
}

TEST_F(Timers, VirtualTimeStopsAtTheLimitAndCarriesTheWallClock) {
    const WallTime wall_start = loop.wall_now();
    const Timer late = write_after(1h, 'a');
    EXPECT_FALSE(loop.run_until([&] { return written == "a"; }, 1min));
    EXPECT_EQ(loop.now() - start, 1min);
    EXPECT_EQ(loop.wall_now() - wall_start, 1min);
}

}  // namespace
}  // namespace weft
