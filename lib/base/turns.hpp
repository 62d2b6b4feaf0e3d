// Tasks that must not overlap, and tasks that must not stop halfway.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <set>

#include "base/task_group.hpp"
#include "base/waiting.hpp"

namespace weft {

// A lock for tasks, given in the order in which they asked. It must outlive them.
class Turns {
    struct Release {
        std::uint64_t ticket = 0;

        void operator()(Turns* turns) const {
            turns->tickets_.erase(ticket);
            turns->released_.notify_all();
        }
    };

public:
    using Turn = std::unique_ptr<Turns, Release>;

    explicit Turns(EventLoop& loop) : released_(loop) {}

    bool is_taken() const { return !tickets_.empty(); }

    Task<Turn> take() {
        Turn turn{this, Release{++last_ticket_}};
        tickets_.insert(last_ticket_);
        while (*tickets_.begin() != turn.get_deleter().ticket) co_await released_.wait();
        co_return turn;
    }

private:
    std::set<std::uint64_t> tickets_;  // of the holder, and of those that wait
    std::uint64_t last_ticket_ = 0;
    Signal released_;
};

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
