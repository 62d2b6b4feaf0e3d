// Tasks that must not stop halfway.
#pragma once

#include <memory>
#include <optional>

#include "base/task_group.hpp"
#include "base/waiting.hpp"

namespace weft {

namespace detail {
template <class T>
struct SharedResult {
    explicit SharedResult(EventLoop& loop) : ready(loop) {}
    std::optional<T> value;
    Signal ready;
};

template <class T>
Task<> deliver(Task<T> task, std::shared_ptr<SharedResult<T>> result) {
    result->value.emplace(co_await task);
    result->ready.notify_all();
}
}  // namespace detail

// Runs the task in `owner`, so that it goes on to its end even if whoever awaits it is cancelled.
template <class T>
Task<T> run_to_end(EventLoop& loop, TaskGroup& owner, Task<T> task) {
    const auto result = std::make_shared<detail::SharedResult<T>>(loop);
    owner.spawn(detail::deliver(std::move(task), result));
    while (!result->value) co_await result->ready.wait();
    co_return *std::move(result->value);
}

}  // namespace weft
