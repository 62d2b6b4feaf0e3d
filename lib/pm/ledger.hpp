// Turns sweeps into images. Hardware counters stick at the top and go back to zero behind our back; the
// ledger keeps a baseline for each, so that totals never fall and nothing is counted twice. Where the
// readings leave doubt, it counts too little and says so.
//
// No I/O and no clock: it may live on a worker, as long as one thread uses it at a time.
#pragma once

#include <cstdint>
#include <map>

#include "history/image.hpp"
#include "pm/sweep.hpp"

namespace weft::pm {

class Ledger {
public:
    // A port that has been gone from the fabric for this long starts again with a first reading.
    static constexpr Duration memory_of_absent_ports = 30 * 24h;

    history::ImagePtr record(const Sweep& sweep);

private:
    using Counts = history::PerCounter<std::uint64_t>;

    struct Account {
        Counts totals;
        Counts baselines;  // what the device's counters stood at after the last reading, as far as we know
        history::CounterSet supported;
        history::CounterSet extended;
        history::CounterSet maybe_cleared;
        TimePoint read_at;
        WallTime read_at_wall;
        TimePoint seen_at;

        history::Reading post(const Sample& sample, Counts& deltas);
    };

    history::Image blank_image(const Sweep& sweep) const;

    // By GUID and port number, so an account outlasts a change of LID, a reboot and an absence.
    std::map<fabric::PortId, Account> accounts_;
    history::ImagePtr previous_;
};

}  // namespace weft::pm
