// Holds traps to a rate, for each source and in all. A source that goes past its rate stays muted for as long
// as it keeps on, so a storm costs its first burst and no more.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "base/events.hpp"
#include "base/problem.hpp"
#include "fabric/fabric.hpp"

namespace weft::sm {

class TrapLimiter {
public:
    explicit TrapLimiter(Events& events) : events_(events) {}

    // The source is the end port that has the packet's LID, if any has.
    bool admits(const fabric::Fabric& fabric, std::optional<fabric::PortIndex> source, TimePoint now);
    void forget_the_quiet(TimePoint now);
    std::optional<Problem> problem(const fabric::Fabric& fabric, TimePoint now) const;

private:
    struct Rate {
        Duration cost_of_one;
        int burst = 0;
    };
    struct Bucket {
        TimePoint paid_until = TimePoint::min();
        TimePoint noisy_until = TimePoint::min();

        bool charge(Rate rate, TimePoint now);  // false if it is past its rate
    };

    Events& events_;
    std::map<Guid, Bucket> sources_;  // the zero GUID stands for all LIDs that no port has
    // Apart, so that hosts together cannot mute the switches.
    Bucket all_switches_;
    Bucket all_others_;
    TimePoint next_event_ = TimePoint::min();
};

}  // namespace weft::sm
