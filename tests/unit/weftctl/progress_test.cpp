#include "weftctl/progress.hpp"

#include <atomic>

#include "support/matchers.hpp"

namespace weft::ctl {
namespace {

TEST(Progress, QuickWorkShowsNothing) {
    std::vector<std::string> lines;
    {
        const Progress progress{[&](const std::string& line) { lines.push_back(line); }, "Waiting", 1h};
    }
    EXPECT_THAT(lines, testing::IsEmpty());
}

TEST(Progress, LongWorkShowsItsLatestStateAndThenLeavesNoTrace) {
    std::vector<std::string> lines;
    std::atomic<bool> has_shown_update = false;
    const auto show = [&](const std::string& line) {
        lines.push_back(line);
        if (line.starts_with("Copied 3 MiB (")) has_shown_update = true;
        has_shown_update.notify_one();
    };
    {
        Progress progress{show, "Copying", 1ms};
        progress.update("Copied 3 MiB");
        has_shown_update.wait(false);
    }
    EXPECT_THAT(lines.front(), testing::EndsWith(" (1ms)"));
    EXPECT_EQ(lines.back(), "");
}

}  // namespace
}  // namespace weft::ctl
