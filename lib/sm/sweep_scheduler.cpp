#include "sm/sweep_scheduler.hpp"

#include <algorithm>
#include <utility>

namespace weft::sm {

Hints& SweepScheduler::by(TimePoint deadline, std::string_view cause) {
    due_ = std::min(due_, deadline);
    if (hints_.cause.empty()) hints_.cause = cause;
    return hints_;
}

Hints& SweepScheduler::soon(TimePoint now, std::string_view cause) {
    if (due_ == TimePoint::max()) {
        wait_ = now - last_busy_ < longest_wait ? std::min(2 * wait_, longest_wait) : shortest_wait;
    }
    return by(now + wait_, cause);
}

Hints& SweepScheduler::at_once(TimePoint now, std::string_view cause) {
    return by(now, cause);
}

void SweepScheduler::after_sweep(TimePoint now, bool work_is_left) {
    last_busy_ = now;
    if (!work_is_left) {
        retry_due_ = TimePoint::max();
        retry_wait_ = first_retry;
    } else if (retry_due_ == TimePoint::max()) {
        retry_due_ = now + std::max(retry_wait_, wait_);
        retry_wait_ = std::min(2 * retry_wait_, longest_retry);
    }
}

TimePoint SweepScheduler::next_sweep() const {
    return std::min(due_, retry_due_);
}

Hints SweepScheduler::take(TimePoint now) {
    if (retry_due_ <= now) {
        by(now, "work left from the last sweep").retry = true;
        retry_due_ = TimePoint::max();
    }
    due_ = TimePoint::max();
    last_busy_ = now;
    return std::exchange(hints_, {});
}

void SweepScheduler::note_registration(TimePoint now) {
    if (registration_due_ != TimePoint::max()) return;
    const bool follows_closely = now - last_registration_sweep_ < longest_registration_wait;
    registration_wait_ = follows_closely ? std::min(2 * registration_wait_, longest_registration_wait)
                                         : shortest_registration_wait;
    registration_due_ = now + registration_wait_;
}

void SweepScheduler::after_registration_sweep(TimePoint now) {
    registration_due_ = TimePoint::max();
    last_registration_sweep_ = now;
}

}  // namespace weft::sm
