// Spreads a pure computation over the cores. Not for the event loop's thread.
#pragma once

#include <algorithm>
#include <cstddef>
#include <future>
#include <thread>
#include <vector>

namespace weft {

// A thread costs more than so many elementary steps.
constexpr std::size_t least_steps_for_a_thread = 200'000;

// Calls job(first, end) for consecutive shares of `count` items, which take about `steps` in all, and returns
// the results in order. How many shares there are depends on the machine, so it must not show in the outcome.
template <class Job>
auto in_shares(std::size_t count, std::size_t steps, const Job& job) {
    constexpr std::size_t most_shares = 8;
    const std::size_t cores = std::clamp<std::size_t>(std::thread::hardware_concurrency(), 1, most_shares);
    const std::size_t shares = std::clamp<std::size_t>(steps / least_steps_for_a_thread, 1, cores);
    using Value = decltype(job(count, count));
    std::vector<std::future<Value>> others;
    others.reserve(shares);
    for (std::size_t share = 1; share < shares; ++share)
        others.push_back(
            std::async(std::launch::async, job, count * share / shares, count * (share + 1) / shares));
    std::vector<Value> results;
    results.reserve(shares);
    results.push_back(job(0, count / shares));
    for (std::future<Value>& other : others) results.push_back(other.get());
    return results;
}

}  // namespace weft
