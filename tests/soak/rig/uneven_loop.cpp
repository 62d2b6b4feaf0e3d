#include "soak/rig/uneven_loop.hpp"

#include <deque>

namespace weft::soak {

class UnevenLoop::SlowWorker final : public Worker {
public:
    SlowWorker(UnevenLoop& world, EventLoop& loop) : world_(world), loop_(loop) {}

    void submit(Callback job, Callback done) override {
        schedule(16us * (1 << world_.random_.below(12)), [this, job = std::move(job)] {
            job();
            ++world_.jobs_run_;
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

    UnevenLoop& world_;
    EventLoop& loop_;
    std::deque<Timer> steps_;
};

WallTime UnevenLoop::wall_now() const {
    return std::chrono::sys_days{std::chrono::year{2026} / 1 / 1} + now_.time_since_epoch();
}

std::unique_ptr<Worker> UnevenLoop::make_worker(std::string /*name*/) {
    return std::make_unique<SlowWorker>(*this, *this);
}

std::unique_ptr<Worker> UnevenLoop::Process::make_worker(std::string /*name*/) {
    return std::make_unique<SlowWorker>(world_, *this);
}

bool UnevenLoop::run_until(const std::function<bool()>& condition, Duration limit) {
    const TimePoint end = now_ + limit;
    while (!condition()) {
        TimePoint next = next_deadline().value_or(TimePoint::max());
        Process* due = nullptr;
        for (Process* process : processes_) {
            if (process->is_frozen || process->next_deadline().value_or(next) >= next) continue;
            next = *process->next_deadline();
            due = process;
        }
        now_ = std::clamp(next, now_, end);
        if (next > end) return false;
        due != nullptr ? due->run_next_timer() : run_next_timer();
    }
    return true;
}

void UnevenLoop::run_for(Duration span) {
    run_until([] { return false; }, span);
}

}  // namespace weft::soak
