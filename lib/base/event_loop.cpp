#include "base/event_loop.hpp"

namespace weft {

Timer EventLoop::at(TimePoint deadline, Callback callback) {
    const TimerKey key{deadline, timers_made_++};
    timers_.emplace(key, std::move(callback));
    return Timer{*this, key};
}

Timer EventLoop::after(Duration delay, Callback callback) {
    return at(now() + delay, std::move(callback));
}

std::optional<TimePoint> EventLoop::next_deadline() const {
    if (timers_.empty()) return std::nullopt;
    return timers_.begin()->first.first;
}

void EventLoop::run_next_timer() {
    // Taken out first, because the callback may destroy its own timer.
    const auto timer = timers_.extract(timers_.begin());
    timer.mapped()();
}

}  // namespace weft
