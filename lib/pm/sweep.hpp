// What one sweep read from the devices, before it is made into totals and deltas.
#pragma once

#include <cstdint>
#include <memory>

#include "base/clock.hpp"
#include "fabric/fabric.hpp"
#include "history/counter.hpp"
#include "history/image.hpp"

namespace weft::pm {

// All but the status means something only if that is ok.
struct Sample {
    history::ReadingStatus status = history::ReadingStatus::not_polled;
    TimePoint time;
    history::PerCounter<std::uint64_t> values;  // as the device counts them
    history::CounterSet supported;
    history::CounterSet extended;  // from PortCountersExtended, whose counts are unrelated to PortCounters'
    history::CounterSet saturated;
    history::CounterSet cleared;        // by us, after this reading, and the device confirmed it
    history::CounterSet maybe_cleared;  // we asked, and it did not
};

struct Sweep {
    std::shared_ptr<const fabric::Fabric> fabric;
    fabric::PerPort<Sample> samples;
    Duration interval{};
    TimePoint started;
    TimePoint finished;
    WallTime finished_wall;

    WallTime wall_time_of(TimePoint time) const { return finished_wall - (finished - time); }
};

// An agent's answer does not say whose it is. So where a LID has changed hands since the sweep began, what
// came back may be another port's counters, and is dropped.
void drop_renumbered(Sweep& sweep, const fabric::Fabric& current);

}  // namespace weft::pm
