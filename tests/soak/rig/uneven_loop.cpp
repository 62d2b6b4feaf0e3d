#include "soak/rig/uneven_loop.hpp"

#include <deque>

namespace weft::soak {

class UnevenLoop::SlowWorker final : public Worker {
public:
    explicit SlowWorker(UnevenLoop& loop) : loop_(loop) {}

    void submit(Callback job, Callback done) override {
        schedule(16us * (1 << loop_.chance_.below(12)), [this, job = std::move(job)] {
            job();
            ++loop_.jobs_run_;
        });
        schedule(5us, std::move(done));
    }

private:
    void schedule(Duration takes, Callback step) {
        const TimePoint start = steps_.empty() ? loop_.now() : steps_.back().deadline();
        steps_.push_back(loop_.at(start + takes, [this, step = std::move(step)] {
            steps_.pop_front();
            step();
        }));
    }

    UnevenLoop& loop_;
    std::deque<Timer> steps_;
};

WallTime UnevenLoop::wall_now() const {
    return std::chrono::sys_days{std::chrono::year{2026} / 1 / 1} + now_.time_since_epoch();
}

std::unique_ptr<Worker> UnevenLoop::make_worker(std::string /*name*/) {
    return std::make_unique<SlowWorker>(*this);
}

bool UnevenLoop::run_until(const std::function<bool()>& condition, Duration limit) {
    const TimePoint end = now_ + limit;
    while (!condition()) {
        const TimePoint next = next_deadline().value_or(TimePoint::max());
        now_ = std::clamp(next, now_, end);
        if (next > end) return false;
        run_next_timer();
    }
    return true;
}

void UnevenLoop::run_for(Duration span) {
    run_until([] { return false; }, span);
}

}  // namespace weft::soak
