// Times of day as people write and read them. Local time is that of the process's time zone.
#pragma once

#include <string>
#include <string_view>

#include "base/clock.hpp"
#include "base/result.hpp"

namespace weft {

// ISO 8601 (2025-03-01T14:05:00Z, 2025-03-01 14:05:00.250+01:00; local time if it has no zone), HH:MM[:SS]
// for the latest such local time that is not after `now`, or a duration and "ago" (10m ago).
Result<WallTime> parse_wall_time(std::string_view text, WallTime now);

std::string format_utc_time(WallTime time);    // for programs: 2025-03-01T13:05:00.250Z
std::string format_local_time(WallTime time);  // for people: 2025-03-01 14:05:00

}  // namespace weft
