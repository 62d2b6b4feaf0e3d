// The line that a long command shows while it works.
#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <string>
#include <thread>

#include "base/clock.hpp"

namespace weft::ctl {

// Each line replaces the one before, and an empty one erases it. Null where nobody watches.
using ShowProgress = std::function<void(const std::string& line)>;

// For as long as it lives, it says what is going on and since when. Quick work shows nothing.
class Progress {
public:
    Progress(ShowProgress show, std::string activity, Duration interval = 1s);

    void update(std::string activity);

private:
    void tick(const std::stop_token& stop, const ShowProgress& show, Duration interval);

    std::mutex mutex_;
    std::condition_variable_any stopping_;
    std::string activity_;
    std::jthread ticker_;  // last, so that it ends before the others do
};

}  // namespace weft::ctl
