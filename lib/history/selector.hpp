// The ways to name an image.
#pragma once

#include <cstdint>
#include <string_view>
#include <variant>

#include "base/clock.hpp"
#include "base/result.hpp"
#include "history/ids.hpp"

namespace weft::history {

struct BeforeLive {
    std::uint64_t steps = 0;  // 0 is the newest image

    bool operator==(const BeforeLive&) const = default;
};

using Selector = std::variant<BeforeLive, ImageId, FreezeId, WallTime, Sweeps>;  // live, unless set

// "live", "-N", an image id, a freeze id, or a time as parse_wall_time takes it.
Result<Selector> parse_selector(std::string_view text, WallTime now);

}  // namespace weft::history
