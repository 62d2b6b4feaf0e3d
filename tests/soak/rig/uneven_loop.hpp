// Virtual time in which workers take a while, so that the fabric and the operator can get in between.
#pragma once

#include <vector>

#include "base/event_loop.hpp"
#include "sim/random.hpp"

namespace weft::soak {

class UnevenLoop final : public EventLoop {
public:
    // The timers and workers of one program, which can be stopped as by SIGSTOP while time goes on.
    class Process final : public EventLoop {
    public:
        explicit Process(UnevenLoop& world) : world_(world) { world_.processes_.push_back(this); }
        ~Process() override { std::erase(world_.processes_, this); }

        TimePoint now() const override { return world_.now(); }
        WallTime wall_now() const override { return world_.wall_now(); }
        std::unique_ptr<Worker> make_worker(std::string name) override;

        bool is_frozen = false;

    private:
        friend class UnevenLoop;
        UnevenLoop& world_;
    };

    explicit UnevenLoop(std::uint64_t seed) : random_(seed) {}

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

    std::vector<Process*> processes_;
    sim::Random random_;
    TimePoint now_{1h};
    std::uint64_t jobs_run_ = 0;
};

}  // namespace weft::soak
