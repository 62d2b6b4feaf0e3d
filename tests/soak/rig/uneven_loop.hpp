// Virtual time in which workers take a while, so that the fabric and the operator can get in between.
#pragma once

#include "base/event_loop.hpp"
#include "sim/chance.hpp"

namespace weft::soak {

class UnevenLoop final : public EventLoop {
public:
    explicit UnevenLoop(std::uint64_t seed) : chance_(seed) {}

    TimePoint now() const override { return now_; }
    WallTime wall_now() const override;
    std::unique_ptr<Worker> make_worker(std::string name) override;

    // The condition is tried after every timer. False if it still did not hold at the limit.
    bool run_until(const std::function<bool()>& condition, Duration limit);
    void run_for(Duration span);

    // It rises as a job ends, which is before its `done` is called.
    std::uint64_t jobs_run() const { return jobs_run_; }

private:
    class SlowWorker;

    sim::Chance chance_;
    TimePoint now_{1h};
    std::uint64_t jobs_run_ = 0;
};

}  // namespace weft::soak
