// An event loop on one thread in which time jumps from timer to timer, so that a run repeats exactly.
#pragma once

#include <functional>

#include "base/event_loop.hpp"

namespace weft {

class VirtualLoop final : public EventLoop {
public:
    TimePoint now() const override { return now_; }
    WallTime wall_now() const override;
    std::unique_ptr<Worker> make_worker(std::string name) override;

    void step_wall_clock(Duration step) { wall_clock_step_ += step; }
    void run_for(Duration span);
    // False if the condition still did not hold at the limit.
    [[nodiscard]] bool run_until(const std::function<bool()>& condition, Duration limit = 10min);

private:
    bool run_timer_due_by(TimePoint end);

    TimePoint now_{1h};
    Duration wall_clock_step_{};
};

}  // namespace weft
