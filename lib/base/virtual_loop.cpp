#include "base/virtual_loop.hpp"

#include <algorithm>
#include <deque>

namespace weft {
namespace {

// The job and its `done` are separate turns of the loop, so that a test can stop a manager between them.
class InlineWorker final : public Worker {
public:
    explicit InlineWorker(EventLoop& loop) : loop_(loop) {}

    void submit(Callback job, Callback done) override {
        schedule(std::move(job));
        schedule(std::move(done));
    }

private:
    void schedule(Callback step) {
        steps_.push_back(loop_.after(0s, [this, step = std::move(step)] {
            steps_.pop_front();
            step();
        }));
    }

    EventLoop& loop_;
    std::deque<Timer> steps_;
};

}  // namespace

WallTime VirtualLoop::wall_now() const {
    return std::chrono::sys_days{std::chrono::year{2026} / 1 / 1} + now_.time_since_epoch() +
           wall_clock_step_;
}

std::unique_ptr<Worker> VirtualLoop::make_worker(std::string /*name*/) {
    return std::make_unique<InlineWorker>(*this);
}

void VirtualLoop::run_for(Duration span) {
    const TimePoint end = now_ + span;
    while (run_timer_due_by(end)) {
    }
}

bool VirtualLoop::run_until(const std::function<bool()>& condition, Duration limit) {
    const TimePoint end = now_ + limit;
    while (!condition()) {
        if (!run_timer_due_by(end)) return condition();
    }
    return true;
}

bool VirtualLoop::run_timer_due_by(TimePoint end) {
    const std::optional<TimePoint> deadline = next_deadline();
    if (!deadline || *deadline > end) {
        now_ = end;
        return false;
    }
    now_ = std::max(now_, *deadline);
    run_next_timer();
    return true;
}

}  // namespace weft
