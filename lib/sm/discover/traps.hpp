// What a trap means. Anyone can send one, so it never changes what is known: it says where to look, or
// becomes an event.
#pragma once

#include <deque>
#include <map>
#include <set>

#include "base/events.hpp"
#include "fabric/fabric.hpp"
#include "sm/discover/trap_limiter.hpp"
#include "sm/sweep_scheduler.hpp"
#include "wire/notice.hpp"

namespace weft::sm {

// For subscribers. A key that was wrong for one port may be right for another.
wire::Mad without_tried_m_key(wire::Mad trap);

class TrapReader {
public:
    TrapReader(SweepScheduler& scheduler, Events& events) : scheduler_(scheduler), events_(events) {}

    // False if it is muted, or speaks for another port than its source. Nobody else is to hear of it then.
    bool read(const wire::Mad& trap, Lid source, const fabric::Fabric& fabric, TimePoint now);
    // At each poll. That finds a link whose trap was muted, but not a port that has changed.
    void catch_up(TimePoint now);
    std::optional<Problem> problem(const fabric::Fabric& fabric, TimePoint now) const {
        return limiter_.problem(fabric, now);
    }

private:
    void schedule_sweep(const wire::Notice& notice, std::optional<fabric::PortIndex> port,
                        const fabric::Fabric& fabric, TimePoint now);
    bool is_new_event(const wire::Notice& notice, TimePoint now);

    SweepScheduler& scheduler_;
    Events& events_;
    // One event a minute for each trap and port, and only so many in all: a tenant must not flush the others
    // out.
    std::map<std::tuple<wire::TrapNumber, Lid, PortNumber>, TimePoint> recent_;
    TrapLimiter limiter_{events_};
    // Ports whose trap 144 was muted, once in the order in which they came and once for lookups.
    std::deque<fabric::PortId> postponed_;
    std::set<fabric::PortId> is_postponed_;
    TimePoint next_catch_up_;
};

}  // namespace weft::sm
