// Runs one task to its end in virtual time.
#pragma once

#include <optional>
#include <stdexcept>

#include "base/task_group.hpp"
#include "base/virtual_loop.hpp"

namespace weft::test {

template <class T>
Task<> store_result(Task<T> task, std::optional<T>& result) {
    result.emplace(co_await task);
}

inline void finish(VirtualLoop& loop, Task<> task) {
    TaskGroup group;
    group.spawn(std::move(task));
    if (!loop.run_until([&] { return group.size() == 0; })) throw std::runtime_error{"the task never ended"};
}

template <class T>
T finish(VirtualLoop& loop, Task<T> task) {
    std::optional<T> result;
    finish(loop, store_result(std::move(task), result));
    return std::move(result).value();
}

}  // namespace weft::test
