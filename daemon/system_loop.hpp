// The event loop in real time, on sd-event. It also feeds systemd's watchdog, so a stuck loop trips it.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/event_loop.hpp"
#include "base/file.hpp"
#include "base/result.hpp"

struct sd_event;
struct sd_event_source;

namespace weft::daemon {

struct ReleaseEvent {
    void operator()(sd_event* event) const;
    void operator()(sd_event_source* source) const;
};

// A callback for whenever a descriptor is readable. Destroying the watch ends that.
class Watch {
    friend class SystemLoop;

    std::unique_ptr<Callback> on_readable_;
    std::unique_ptr<sd_event_source, ReleaseEvent> source_;
};

class SystemLoop final : public EventLoop {
public:
    enum class Watchdog : std::uint8_t { fed, not_fed };  // a second loop must not cover for a stuck first

    static Result<std::unique_ptr<SystemLoop>> create(Watchdog watchdog = Watchdog::fed);

    TimePoint now() const override;
    WallTime wall_now() const override;
    std::unique_ptr<Worker> make_worker(std::string name) override;

    Result<Watch> watch(int descriptor, Callback on_readable);
    // The one call that is safe from any thread. Callbacks run on the loop, in order.
    void post(Callback callback);

    // Runs until `stop`, and returns the outcome that was given there.
    Result<> run();
    void stop(Result<> outcome = {});

private:
    SystemLoop() = default;

    Result<> take_turn();
    Result<> set_alarm(TimePoint deadline);
    void run_posted();

    std::unique_ptr<sd_event, ReleaseEvent> event_;
    std::unique_ptr<sd_event_source, ReleaseEvent> alarm_;
    std::optional<TimePoint> alarm_set_for_;
    std::optional<Result<>> outcome_;

    FileDescriptor wakeup_;
    Watch wakeup_watch_;
    std::mutex posted_mutex_;
    std::vector<Callback> posted_;
};

}  // namespace weft::daemon
