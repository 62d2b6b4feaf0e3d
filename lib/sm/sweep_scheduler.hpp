// Reasons for another pass. Events are only hints: they are collected here, never acted on where they arrive,
// and any number of them make one pass.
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
    std::set<fabric::PortId> silent_ports;  // they, or the way to them, may be gone
    bool poll_first = false;                // something changed, but it is not known where
    bool retry = false;
    bool verify = false;
    bool survey = false;  // an observer is to read everything again, and the routes too
};

class SweepScheduler {
public:
    // For events from the fabric. The pass waits a moment for others like it, and longer each time that
    // passes follow closely, so that a flapping link can neither flood the loop nor starve it.
    Hints& soon(TimePoint now, std::string_view cause);
    Hints& at_once(TimePoint now, std::string_view cause);

    // After a pass that left work undone, another follows at growing intervals.
    void after_pass(TimePoint now, bool work_is_left);

    TimePoint next_pass() const;
    bool has_pass_due() const { return due_ != TimePoint::max(); }  // and not just to try again
    Hints take(TimePoint now);

    // Joins and leaves need no look at the fabric, so they get a light pass on a beat of its own: a storm of
    // them lengthens no other wait. While a whole pass is due they wait for it, since a link may be gone.
    void note_registration(TimePoint now);
    TimePoint next_light_pass() const { return has_pass_due() ? TimePoint::max() : light_due_; }
    void after_light_pass(TimePoint now);

private:
    Hints& by(TimePoint deadline, std::string_view cause);

    static constexpr Duration shortest_wait = 2ms;
    static constexpr Duration longest_wait = 500ms;
    static constexpr Duration first_retry = 100ms;
    static constexpr Duration longest_retry = 20s;
    static constexpr Duration shortest_light_wait = 1ms;
    static constexpr Duration longest_light_wait = 20ms;

    Hints hints_;
    TimePoint due_ = TimePoint::max();
    TimePoint retry_due_ = TimePoint::max();
    TimePoint last_busy_;
    Duration wait_ = shortest_wait;
    Duration retry_wait_ = first_retry;
    TimePoint light_due_ = TimePoint::max();
    TimePoint last_light_pass_;
    Duration light_wait_ = shortest_light_wait;
};

}  // namespace weft::sm
