// Reasons for another sweep. Events are only hints: they are collected here, never acted on where they
// arrive, and any number of them make one sweep.
#pragma once

#include <optional>
#include <set>
#include <string>

#include "base/clock.hpp"
#include "fabric/fabric.hpp"

namespace weft::sm {

struct Hints {
    std::string cause;  // the first of them, for the log
    std::set<fabric::PortId> links_changed;
    std::set<fabric::PortId> ports_changed;
    std::set<fabric::PortId> silent_ports;  // they, or the path to them, may be gone
    bool poll_first = false;                // something changed, but it is not known where
    bool retry = false;
    bool verify = false;
    bool survey = false;  // an observer is to read everything again, and the routes too
};

class SweepScheduler {
public:
    // For events from the fabric. The sweep waits a moment for others like it, and longer each time that
    // sweeps follow closely, so that a flapping link can neither flood the loop nor starve it.
    Hints& soon(TimePoint now, std::string_view cause);
    Hints& at_once(TimePoint now, std::string_view cause);

    // After a sweep that left work undone, another follows at growing intervals.
    void after_sweep(TimePoint now, bool work_is_left);

    TimePoint next_sweep() const;
    bool has_sweep_due() const { return due_ != TimePoint::max(); }  // and not just to try again
    Hints take(TimePoint now);

    // Joins and leaves need no look at the fabric, so they get a registration sweep on a beat of its own: a
    // storm of them lengthens no other wait. While a whole sweep is due they wait for it, since a link may be
    // gone.
    void note_registration(TimePoint now);
    TimePoint next_registration_sweep() const {
        return has_sweep_due() ? TimePoint::max() : registration_due_;
    }
    void after_registration_sweep(TimePoint now);

private:
    Hints& by(TimePoint deadline, std::string_view cause);

    static constexpr Duration shortest_wait = 2ms;
    static constexpr Duration longest_wait = 500ms;
    static constexpr Duration first_retry = 100ms;
    static constexpr Duration longest_retry = 20s;
    static constexpr Duration shortest_registration_wait = 1ms;
    static constexpr Duration longest_registration_wait = 20ms;

    Hints hints_;
    TimePoint due_ = TimePoint::max();
    TimePoint retry_due_ = TimePoint::max();
    TimePoint last_busy_;
    Duration wait_ = shortest_wait;
    Duration retry_wait_ = first_retry;
    TimePoint registration_due_ = TimePoint::max();
    TimePoint last_registration_sweep_;
    Duration registration_wait_ = shortest_registration_wait;
};

}  // namespace weft::sm
