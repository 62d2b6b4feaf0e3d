// What one sweep read from the devices, before it is made into totals and deltas.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "base/clock.hpp"
#include "fabric/fabric.hpp"
#include "history/counter.hpp"
#include "history/image.hpp"
#include "pm/slot.hpp"

namespace weft::pm {

// One value, as the device counts it.
struct Count {
    enum class Clear : std::uint8_t { none, confirmed, unconfirmed };  // ours, after this reading

    std::uint64_t value = 0;
    Slot slot;
    bool is_extended = false;  // from PortCountersExtended, whose counts are unrelated to PortCounters'
    bool is_saturated = false;
    Clear clear = Clear::none;
};

// All but the status means something only if that is ok.
struct Sample {
    history::ReadingStatus status = history::ReadingStatus::not_polled;
    TimePoint time;
    std::vector<Count> counts;
    // Counters that read zero, after compact(). What is supported but is neither here nor among the counts
    // has not moved.
    history::CounterSet zeros;
    history::CounterSet extended;
    history::CounterSet supported;
    history::SplitSet splits;
    history::SplitSet complete_splits;  // those in which nothing moved but the sweep's parts
    std::optional<std::uint16_t> bytes_per_wait_tick;

    const Count* find(Slot slot) const;  // or null
    // Most counters are zero, and a large sweep spends its time waiting for memory.
    void compact();
};

struct Sweep {
    std::shared_ptr<const fabric::Fabric> fabric;
    fabric::PerPort<Sample> samples;
    Duration interval{};
    TimePoint started;
    TimePoint finished;
    WallTime finished_wall;
    std::shared_ptr<const fabric::Snapshot> snapshot;  // that has this fabric
    std::vector<history::Part> parts;                  // to read, in order
    history::Managers managers;

    WallTime wall_time_of(TimePoint time) const { return finished_wall - (finished - time); }
};

// With blank samples. Its parts are the levels and lanes that virtual fabrics use, unless all share one
// level.
Sweep prepare_sweep(std::shared_ptr<const fabric::Snapshot> snapshot, history::Managers managers);

// An agent's answer does not say whose it is. So where a LID has changed hands since the sweep began, what
// came back may be another port's counters, and is dropped.
void drop_renumbered(Sweep& sweep, const fabric::Fabric& current);

}  // namespace weft::pm
