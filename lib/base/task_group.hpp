// Tasks that run side by side.
#pragma once

#include <algorithm>
#include <coroutine>
#include <cstddef>
#include <iterator>
#include <list>

#include "base/task.hpp"

namespace weft {

// Owns running tasks, and cancels those that are left when it is destroyed.
class TaskGroup {
public:
    TaskGroup() = default;
    TaskGroup(const TaskGroup&) = delete;
    TaskGroup& operator=(const TaskGroup&) = delete;
    ~TaskGroup() { cancel(); }

    // Runs the task up to its first wait. An exception that leaves it is a bug, and ends the program.
    void spawn(Task<> task);
    void cancel();
    std::size_t size() const { return running_.size(); }

    // Awaitable, by the coroutine that holds the group: resumes when no task is left.
    auto join() {
        struct Join : std::suspend_always {
            explicit Join(TaskGroup& joined) : group(joined) {}
            bool await_ready() const { return group.running_.empty(); }
            void await_suspend(std::coroutine_handle<> waiter) { group.waiter_ = waiter; }
            TaskGroup& group;
        };
        return Join{*this};
    }

private:
    struct Member;
    static Member as_member(Task<> task);

    std::list<std::coroutine_handle<>> running_;
    std::coroutine_handle<> waiter_;
};

namespace detail {
template <class Iterator, class Step>
Task<> take_turns(Iterator& next, Iterator end, const Step& step) {
    while (next != end) {
        auto& item = *next;
        ++next;
        co_await step(item);
    }
}
}  // namespace detail

// Awaits step(item) for every item, in order, with at most `width` of them under way at once.
template <class Items, class Step>
Task<> for_each_concurrently(Items& items, std::size_t width, const Step& step) {
    auto next = std::begin(items);
    TaskGroup lanes;
    while (lanes.size() < width && next != std::end(items)) {
        lanes.spawn(detail::take_turns(next, std::end(items), step));
    }
    co_await lanes.join();
}

}  // namespace weft
