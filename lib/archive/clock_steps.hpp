// Mends the times of images after the time of day has been set. The sweeps give their order and the steady
// clock their lengths, so only where each unbroken run of them lies is in doubt. A run stays where the clock
// put it unless that cannot be true.
#pragma once

#include <optional>
#include <span>

#include "archive/catalog.hpp"
#include "base/events.hpp"

namespace weft::archive {

// The entries are in the order of their first sweeps. Afterwards none ends after a later one starts, or after
// `now`.
void put_times_in_order(std::span<Entry> entries, std::optional<WallTime> now);

// Given each new image, it records an event for each step.
struct ClockWatch {
    Events& events;
    std::optional<WallTime> last_end;

    void operator()(const history::ImagePtr& image);
};

}  // namespace weft::archive
