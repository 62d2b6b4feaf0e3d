// The seam for time and threads. One loop owns all of a manager's mutable state; the daemon runs it on
// sd-event and the tests in virtual time. Everything here is for the loop's own thread.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "base/clock.hpp"

namespace weft {

using Callback = std::function<void()>;

// Runs slow jobs off the loop, one at a time and in order. Destroying it waits for the job in hand, drops
// the others and calls no more `done`. So declare a worker after whatever its jobs use.
class Worker {
public:
    virtual ~Worker() = default;
    // `job` runs on the worker's thread, then `done` on the loop.
    virtual void submit(Callback job, Callback done) = 0;
};

class Timer;

class EventLoop {
public:
    EventLoop() = default;
    EventLoop(const EventLoop&) = delete;
    EventLoop& operator=(const EventLoop&) = delete;
    virtual ~EventLoop() = default;

    virtual TimePoint now() const = 0;
    virtual WallTime wall_now() const = 0;
    virtual std::unique_ptr<Worker> make_worker(std::string name) = 0;

    // Timers that are due together run in the order in which they were made. None runs inside these calls.
    [[nodiscard]] Timer at(TimePoint deadline, Callback callback);
    [[nodiscard]] Timer after(Duration delay, Callback callback);

protected:
    std::optional<TimePoint> next_deadline() const;
    void run_next_timer();

private:
    friend class Timer;
    using TimerKey = std::pair<TimePoint, std::uint64_t>;

    std::map<TimerKey, Callback> timers_;
    std::uint64_t timers_made_ = 0;
};

// A callback that is waiting for its time. Destroying or replacing the timer cancels it.
class Timer {
public:
    Timer() = default;
    Timer(Timer&& other) noexcept : loop_(std::exchange(other.loop_, nullptr)), key_(std::move(other.key_)) {}
    Timer& operator=(Timer other) noexcept {
        std::swap(loop_, other.loop_);
        std::swap(key_, other.key_);
        return *this;
    }
    ~Timer() {
        if (loop_ != nullptr) loop_->timers_.erase(key_);
    }

    bool is_pending() const { return loop_ != nullptr && loop_->timers_.contains(key_); }
    TimePoint deadline() const { return key_.first; }

private:
    friend class EventLoop;
    Timer(EventLoop& loop, EventLoop::TimerKey key) : loop_(&loop), key_(std::move(key)) {}

    EventLoop* loop_ = nullptr;
    EventLoop::TimerKey key_;
};

}  // namespace weft
