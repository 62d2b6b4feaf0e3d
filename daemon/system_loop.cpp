#include "daemon/system_loop.hpp"

#include <cerrno>
#include <limits>

#include <sys/eventfd.h>
#include <systemd/sd-event.h>

#include "daemon/thread_worker.hpp"

namespace weft::daemon {
namespace {

// Timers and input take turns of at most this size, so that neither starves the other.
constexpr int timers_per_turn = 256;
constexpr int inputs_per_turn = 16;

Result<int> checked(int returned) {
    if (returned < 0) return fail_with_errno(-returned, "the event loop failed");
    return returned;
}

}  // namespace

void ReleaseEvent::operator()(sd_event* event) const {
    sd_event_unref(event);
}

void ReleaseEvent::operator()(sd_event_source* source) const {
    sd_event_source_set_enabled(source, SD_EVENT_OFF);
    sd_event_source_unref(source);
}

Result<std::unique_ptr<SystemLoop>> SystemLoop::create(Watchdog watchdog) {
    std::unique_ptr<SystemLoop> loop{new SystemLoop};
    sd_event* event = nullptr;
    WEFT_TRY(checked(sd_event_new(&event)));
    loop->event_.reset(event);
    if (watchdog == Watchdog::fed) WEFT_TRY(checked(sd_event_set_watchdog(event, 1)));

    const auto on_alarm = [](sd_event_source*, std::uint64_t, void* self) {
        static_cast<SystemLoop*>(self)->alarm_set_for_.reset();
        return 0;
    };
    constexpr std::uint64_t accuracy_microseconds = 1;  // the default is a quarter of a second
    sd_event_source* alarm = nullptr;
    WEFT_TRY(checked(
        sd_event_add_time(event, &alarm, CLOCK_MONOTONIC, 0, accuracy_microseconds, on_alarm, loop.get())));
    loop->alarm_.reset(alarm);

    loop->wakeup_ = FileDescriptor{::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
    if (!loop->wakeup_) return fail_with_errno(errno, "cannot start the event loop");
    loop->wakeup_watch_ =
        WEFT_TRY(loop->watch(loop->wakeup_.get(), [self = loop.get()] { self->run_posted(); }));
    return loop;
}

TimePoint SystemLoop::now() const {
    return std::chrono::steady_clock::now();
}

WallTime SystemLoop::wall_now() const {
    return std::chrono::system_clock::now();
}

std::unique_ptr<Worker> SystemLoop::make_worker(std::string name) {
    return std::make_unique<ThreadWorker>(*this, name);
}

Result<Watch> SystemLoop::watch(int descriptor, Callback on_readable) {
    const auto dispatch = [](sd_event_source*, int, std::uint32_t, void* callback) {
        (*static_cast<Callback*>(callback))();
        return 0;
    };
    Watch made;
    made.on_readable_ = std::make_unique<Callback>(std::move(on_readable));
    sd_event_source* source = nullptr;
    WEFT_TRY(checked(
        sd_event_add_io(event_.get(), &source, descriptor, EPOLLIN, dispatch, made.on_readable_.get())));
    made.source_.reset(source);
    return made;
}

void SystemLoop::post(Callback callback) {
    bool is_first = false;
    {
        const std::scoped_lock lock{posted_mutex_};
        is_first = posted_.empty();
        posted_.push_back(std::move(callback));
    }
    if (is_first) ::eventfd_write(wakeup_.get(), 1);
}

void SystemLoop::run_posted() {
    eventfd_t rings = 0;
    ::eventfd_read(wakeup_.get(), &rings);
    std::vector<Callback> batch;
    {
        const std::scoped_lock lock{posted_mutex_};
        batch.swap(posted_);
    }
    for (const Callback& callback : batch) callback();
}

Result<> SystemLoop::run() {
    while (!outcome_) WEFT_TRY(take_turn());
    return *std::exchange(outcome_, std::nullopt);
}

void SystemLoop::stop(Result<> outcome) {
    if (!outcome_) outcome_ = std::move(outcome);
}

Result<> SystemLoop::take_turn() {
    const auto timer_is_due = [this, start = now()] {
        return next_deadline().value_or(TimePoint::max()) <= start;
    };
    if (!timer_is_due()) {
        if (const auto deadline = next_deadline()) WEFT_TRY(set_alarm(*deadline));
        WEFT_TRY(checked(sd_event_run(event_.get(), std::numeric_limits<std::uint64_t>::max())));
        return {};
    }
    // Input goes first: after a slow turn, an answer that is already here must beat its own time-out.
    for (int count = 0; count < inputs_per_turn; ++count) {
        if (WEFT_TRY(checked(sd_event_run(event_.get(), 0))) == 0) break;
    }
    for (int count = 0; count < timers_per_turn && !outcome_ && timer_is_due(); ++count) run_next_timer();
    return {};
}

Result<> SystemLoop::set_alarm(TimePoint deadline) {
    // Nearly every timer is a MAD's, and is cancelled. Waking early costs less than a system call for each.
    if (alarm_set_for_ && *alarm_set_for_ <= deadline) return {};
    const auto microseconds = std::chrono::ceil<std::chrono::microseconds>(deadline.time_since_epoch());
    WEFT_TRY(checked(sd_event_source_set_time(alarm_.get(), microseconds.count())));
    WEFT_TRY(checked(sd_event_source_set_enabled(alarm_.get(), SD_EVENT_ONESHOT)));
    alarm_set_for_ = deadline;
    return {};
}

}  // namespace weft::daemon
