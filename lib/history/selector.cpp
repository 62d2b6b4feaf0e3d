#include "history/selector.hpp"

#include "base/text.hpp"
#include "base/wall_time.hpp"

namespace weft::history {

Result<Selector> parse_selector(std::string_view text, WallTime now) {
    const std::string lower = to_lower(trim(text));
    if (lower == "live") return BeforeLive{};
    if (lower.starts_with('-')) {
        if (const auto steps = parse_digits(lower.substr(1), 10)) return BeforeLive{*steps};
    }
    if (const auto id = parse_image_id(lower)) return *id;
    if (const auto sweeps = parse_sweeps(lower)) return *sweeps;
    if (const auto id = parse_freeze_id(lower)) return *id;
    if (const auto time = parse_wall_time(lower, now)) return *time;
    return fail(
        ErrorCode::invalid_argument,
        "{} names no image; write live, -N, an image or freeze id, or a time like 14:05, \"10m ago\" or "
        "2025-03-01T14:05:00Z",
        in_quotes(text));
}

}  // namespace weft::history
