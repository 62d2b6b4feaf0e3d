// A job that runs on the loop whenever it has input, but takes only a share of the loop's time. After working
// it rests in proportion, so that the rest of the daemon is never more than slowed, however much input comes.
#pragma once

#include <vector>

#include "daemon/system_loop.hpp"

namespace weft::daemon {

class PacedJob {
public:
    PacedJob(SystemLoop& loop, unsigned percent_of_loop, std::vector<int> descriptors, Callback job)
        : loop_(loop),
          percent_(percent_of_loop),
          descriptors_(std::move(descriptors)),
          job_(std::move(job)) {}

    Result<> start();  // to watch the descriptors
    void run_soon();   // even if none is readable
    void rest_for(Duration span);

private:
    void run();
    bool needs_rest() const;

    SystemLoop& loop_;
    unsigned percent_;
    std::vector<int> descriptors_;
    Callback job_;
    TimePoint rested_at_;
    std::vector<Watch> watches_;
    Timer next_;
};

}  // namespace weft::daemon
