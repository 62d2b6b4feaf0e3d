// Kinds of time. The time itself comes from the event loop, so that tests can make it up.
#pragma once

#include <chrono>

namespace weft {

using Duration = std::chrono::nanoseconds;
using TimePoint = std::chrono::time_point<std::chrono::steady_clock, Duration>;  // deadlines and rates
using WallTime = std::chrono::time_point<std::chrono::system_clock, Duration>;   // what people are shown

using namespace std::chrono_literals;

constexpr double to_seconds(Duration duration) {
    return std::chrono::duration<double>(duration).count();
}

}  // namespace weft
