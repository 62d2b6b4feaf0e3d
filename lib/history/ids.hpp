// The names of images and of their freezes. Clients treat both as opaque.
//
// Each is a count of microseconds that starts from the time of day, so a restart never gives an old name to
// something new. Those of images always rise, and give their order.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/clock.hpp"
#include "base/ids.hpp"

namespace weft::history {

using ImageId = Id<struct ImageIdTag, std::uint64_t>;
using FreezeId = Id<struct FreezeIdTag, std::uint64_t>;

// Names an image by the sweeps that are in it, so that one merged of several never passes for one of them.
struct Sweeps {
    ImageId first;
    ImageId last;

    auto operator<=>(const Sweeps&) const = default;
};

// Greater than `last`, even if the clock was set back.
template <class AnyId>
constexpr AnyId next_id(AnyId last, WallTime now) {
    const auto microseconds = std::chrono::floor<std::chrono::microseconds>(now.time_since_epoch()).count();
    return std::max(AnyId{last.value() + 1}, AnyId{std::max<std::int64_t>(microseconds, 0)});
}

std::string to_string(ImageId id);     // img-62f4a1c09e3b0
std::string to_string(FreezeId id);    // frz-62f4a1c09e3b0
std::string to_string(Sweeps sweeps);  // img-62f4a1c09e3b0-62f4a1d3b10b0, or as an ImageId if it is one

Result<Sweeps> parse_sweeps(std::string_view text);
Result<ImageId> parse_image_id(std::string_view text);
Result<FreezeId> parse_freeze_id(std::string_view text);

}  // namespace weft::history
