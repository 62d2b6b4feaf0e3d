#include "base/task_group.hpp"

namespace weft {

// A coroutine that leaves its group and frees itself when it ends.
struct TaskGroup::Member {
    struct promise_type;
    using Handle = std::coroutine_handle<promise_type>;

    struct Leave : std::suspend_always {
        static void await_suspend(Handle finished) noexcept {
            TaskGroup& group = *finished.promise().group;
            group.running_.erase(finished.promise().place);
            finished.destroy();
            if (group.running_.empty() && group.waiter_) std::exchange(group.waiter_, nullptr).resume();
        }
    };

    struct promise_type {
        TaskGroup* group = nullptr;
        std::list<std::coroutine_handle<>>::iterator place;

        Member get_return_object() { return {Handle::from_promise(*this)}; }
        std::suspend_always initial_suspend() noexcept { return {}; }
        Leave final_suspend() noexcept { return {}; }
        void return_void() {}
        void unhandled_exception() { std::terminate(); }
    };

    Handle handle;
};

void TaskGroup::cancel() {
    for (const std::coroutine_handle<> task : std::exchange(running_, {})) task.destroy();
}

TaskGroup::Member TaskGroup::as_member(Task<> task) {
    co_await task;
}

void TaskGroup::spawn(Task<> task) {
    const Member::Handle member = as_member(std::move(task)).handle;
    member.promise().group = this;
    member.promise().place = running_.insert(running_.end(), member);
    member.resume();
}

}  // namespace weft
