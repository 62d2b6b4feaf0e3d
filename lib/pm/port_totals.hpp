// One port's totals. Hardware counters stick at the top and go back to zero behind our back; this
// keeps a baseline for each, so that totals never fall and nothing is counted twice. Where the readings leave
// doubt, it counts too little and says so.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "pm/packing.hpp"
#include "pm/sweep.hpp"

namespace weft::pm {

// What one count did to its total.
struct Increment {
    Slot slot;
    std::uint64_t amount = 0;
    bool is_delta = false;  // it was counted within the reading's period
    bool is_first = false;  // it was counted before we ever looked
    bool is_lower_bound = false;
};

class PortTotals {
public:
    struct Entry {
        std::uint64_t total = 0;
        std::uint64_t baseline = 0;  // what the device's counter stood at afterwards, as far as we know
        Slot slot;
        bool maybe_cleared = false;
    };

    // `running_parts` are those that the sweep before this one read. The increments replace what was there.
    history::Reading add_sample(const Sample& sample, WallTime time,
                                std::span<const history::Part> running_parts,
                                std::vector<Increment>& increments);
    history::Reading last_reading() const {
        return {.time = read_at_wall_, .supported = supported_, .splits = splits_};
    }
    std::span<const Entry> entries() const { return entries_; }  // a counter that was always zero has none

    // On the steady clock, and only while Weft runs, so that setting the time of day forgets no port.
    Duration absent_for{};

    // Times are packed as ages, which are short.
    void pack(Packer& packer, WallTime now) const;
    static PortTotals unpack(Unpacker& unpacker, WallTime now);

private:
    Entry* find(Slot slot);
    Increment add_count(const Count& count, history::Reading& reading);
    void add_zeros(const Sample& sample, history::Reading& reading);
    void make_up_for_saturation(history::Split split, std::vector<Increment>& increments);

    std::vector<Entry> entries_;
    history::CounterSet known_;     // ever read
    history::CounterSet extended_;  // when it last was
    history::CounterSet supported_;
    history::SplitSet splits_;
    std::optional<TimePoint> read_at_;  // nothing after a restart
    WallTime read_at_wall_;
};

}  // namespace weft::pm
