// Coroutines, for protocol steps that read top to bottom. They all run on the event loop's thread.
//
// A task starts when it is awaited or spawned. Destroying it cancels it where it waits: every awaitable
// withdraws its timer or request in its destructor. So declare a TaskGroup after whatever its tasks use.
//
// g++ 12 destroys some temporaries of a co_await expression twice: aggregates made with braces, and lambdas
// that capture by value. Give those a name on the line before.
#pragma once

#include <coroutine>
#include <exception>
#include <optional>
#include <utility>

namespace weft {
namespace detail {

template <class T>
struct TaskValue {
    std::optional<T> value;

    void return_value(T returned) { value.emplace(std::move(returned)); }
    T take() { return *std::move(value); }
};

template <>
struct TaskValue<void> {
    void return_void() {}
    void take() {}
};

}  // namespace detail

template <class T = void>
class [[nodiscard]] Task {
public:
    struct promise_type;
    using Handle = std::coroutine_handle<promise_type>;

    struct ResumeCaller : std::suspend_always {
        std::coroutine_handle<> await_suspend(Handle finished) noexcept { return finished.promise().caller; }
    };

    struct promise_type : detail::TaskValue<T> {
        std::coroutine_handle<> caller = std::noop_coroutine();
        std::exception_ptr exception;

        Task get_return_object() { return Task{Handle::from_promise(*this)}; }
        std::suspend_always initial_suspend() noexcept { return {}; }
        ResumeCaller final_suspend() noexcept { return {}; }
        void unhandled_exception() { exception = std::current_exception(); }
    };

    Task(Task&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
    Task& operator=(Task&&) = delete;
    ~Task() {
        if (handle_) handle_.destroy();
    }

    bool await_ready() const noexcept { return false; }

    // A task that finishes without waiting returns here, so a long loop of them does not grow the stack.
    bool await_suspend(std::coroutine_handle<> caller) {
        handle_.resume();
        handle_.promise().caller = caller;
        return !handle_.done();
    }

    T await_resume() {
        if (handle_.promise().exception) std::rethrow_exception(handle_.promise().exception);
        return handle_.promise().take();
    }

private:
    explicit Task(Handle handle) : handle_(handle) {}

    Handle handle_;
};

}  // namespace weft
