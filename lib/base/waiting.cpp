#include "base/waiting.hpp"

namespace weft {
namespace {

class Alarm : public std::suspend_always {
public:
    Alarm(EventLoop& loop, TimePoint deadline) : loop_(loop), deadline_(deadline) {}

    void await_suspend(std::coroutine_handle<> sleeper) {
        sleeper_ = sleeper;
        if (deadline_ != TimePoint::max()) ring_at(deadline_);
    }

    void ring_at(TimePoint time) {
        timer_ = loop_.at(time, [sleeper = sleeper_] { sleeper.resume(); });
    }

private:
    EventLoop& loop_;
    TimePoint deadline_;
    std::coroutine_handle<> sleeper_;
    Timer timer_;
};

class WorkerAwaiter : public std::suspend_always {
public:
    WorkerAwaiter(Worker& worker, Callback job) : worker_(worker), job_(std::move(job)) {}

    void await_suspend(std::coroutine_handle<> waiter) {
        waiter_ = std::make_shared<std::coroutine_handle<>>(waiter);
        worker_.submit(std::move(job_), [maybe_cancelled = std::weak_ptr{waiter_}] {
            if (const auto still_waiting = maybe_cancelled.lock()) still_waiting->resume();
        });
    }

private:
    Worker& worker_;
    Callback job_;
    std::shared_ptr<std::coroutine_handle<>> waiter_;
};

}  // namespace

Task<> sleep_until(EventLoop& loop, TimePoint deadline) {
    Alarm alarm{loop, deadline};
    co_await alarm;
}

Task<> sleep_for(EventLoop& loop, Duration delay) {
    return sleep_until(loop, loop.now() + delay);
}

class Signal::Waiter {
public:
    Waiter(Signal& signal, TimePoint deadline)
        : alarm(signal.loop_, deadline), list_(signal.waiters_), place_(list_.insert(list_.end(), this)) {}
    Waiter(const Waiter&) = delete;
    Waiter& operator=(const Waiter&) = delete;
    ~Waiter() { list_.erase(place_); }

    Alarm alarm;
    bool notified = false;

private:
    std::list<Waiter*>& list_;
    std::list<Waiter*>::iterator place_;
};

Task<> Signal::wait_until(TimePoint deadline) {
    Waiter waiter{*this, deadline};
    Alarm& alarm = waiter.alarm;
    co_await alarm;
}

void Signal::notify_all() {
    for (Waiter* waiter : waiters_) {
        if (!std::exchange(waiter->notified, true)) waiter->alarm.ring_at(loop_.now());
    }
}

Task<> run_on(Worker& worker, Callback job) {
    WorkerAwaiter awaiter{worker, std::move(job)};
    co_await awaiter;
}

}  // namespace weft
