// What a task can wait for: a time, a signal from another task, a job on a worker.
#pragma once

#include <coroutine>
#include <list>
#include <memory>
#include <optional>
#include <type_traits>

#include "base/event_loop.hpp"
#include "base/task.hpp"

namespace weft {

Task<> sleep_until(EventLoop& loop, TimePoint deadline);
Task<> sleep_for(EventLoop& loop, Duration delay);

// Wakes the tasks that are waiting now, on a later turn of the loop. It remembers nothing, so wait in a loop
// on a condition. It must outlive its waiters.
class Signal {
public:
    explicit Signal(EventLoop& loop) : loop_(loop) {}

    Task<> wait() { return wait_until(TimePoint::max()); }
    Task<> wait_until(TimePoint deadline);
    void notify_all();

private:
    class Waiter;

    EventLoop& loop_;
    std::list<Waiter*> waiters_;
};

// Runs a job on the worker. The job goes on if the task is cancelled, so it must not refer to the task's
// own variables: capture by value.
Task<> run_on(Worker& worker, Callback job);

// The same, for a job that returns something.
template <class Job, class Value = std::invoke_result_t<Job&>>
Task<Value> compute_on(Worker& worker, Job job) {
    auto value = std::make_shared<std::optional<Value>>();
    auto shared_job = std::make_shared<Job>(std::move(job));
    Callback step = [value, shared_job] { value->emplace((*shared_job)()); };
    co_await run_on(worker, std::move(step));
    co_return std::move(**value);
}

}  // namespace weft
