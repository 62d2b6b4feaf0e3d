#include "daemon/paced_job.hpp"

#include <thread>

#include <gmock/gmock.h>
#include <sys/eventfd.h>

#include "unit/daemon/real_time.hpp"

namespace weft::daemon {
namespace {

// A busy machine only lengthens the gaps.
TEST(PacedJob, RestsAfterWorkThoughItsInputNeverEnds) {
    const auto loop = SystemLoop::create().value();
    const FileDescriptor always_readable{::eventfd(1, EFD_CLOEXEC)};
    std::vector<TimePoint> starts;
    PacedJob job{*loop, 25, {always_readable.get()}, [&] {
                     starts.push_back(loop->now());
                     std::this_thread::sleep_for(5ms);
                 }};
    ASSERT_TRUE(job.start());

    ASSERT_TRUE(run_until(*loop, [&] { return starts.size() >= 4; }));
    EXPECT_GE(starts[3] - starts[0], 50ms);
}

}  // namespace
}  // namespace weft::daemon
