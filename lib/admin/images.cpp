#include "admin/images.hpp"

#include "archive/reader.hpp"
#include "base/wall_time.hpp"

namespace weft::admin {

Parameter image_parameter(bool required) {
    return {.name = "image", .summary = "live, -N, an image or freeze id, or a time", .required = required};
}

history::Now now_of(const Call& call) {
    return {.steady = call.loop.now(), .wall = call.loop.wall_now()};
}

Result<history::Selector> image_selector(const Call& call) {
    return history::parse_selector(call.arguments.text("image").value_or("live"), call.loop.wall_now());
}

std::vector<Parameter> range_parameters(std::vector<Parameter> own) {
    own.push_back({.name = "from", .summary = "the time at which a range starts"});
    own.push_back({.name = "to", .summary = "the time at which the range ends; now by default"});
    return own;
}

std::vector<Parameter> image_parameters(std::vector<Parameter> own) {
    own.push_back(image_parameter());
    return range_parameters(std::move(own));
}

Result<archive::TimeRange> time_range(const Call& call, std::optional<Duration> usual_length) {
    const WallTime now = call.loop.wall_now();
    const std::optional<std::string> from = call.arguments.text("from");
    const std::optional<std::string> to = call.arguments.text("to");
    if (!from && !usual_length)
        return fail(ErrorCode::invalid_argument, "a range needs a start: give from as well as to");

    archive::TimeRange range;
    range.to = to ? WEFT_TRY(parse_wall_time(*to, now)) : now;
    range.from = from ? WEFT_TRY(parse_wall_time(*from, now))
                      : std::max(range.to, WallTime{}) - usual_length.value_or(0s);
    if (range.from < range.to) return range;
    return fail(ErrorCode::invalid_argument,
                "the range would start at {} and end at {}; from must be before to",
                format_local_time(range.from), format_local_time(range.to));
}

archive::Timeline timeline_of(const Call& call) {
    return {call.control.catalog(), call.history.images()};
}

Result<ImageSource> image_source(const Call& call) {
    const auto from_plan = [&](archive::Plan plan) {
        call.is_slow = !plan.is_in_memory() || plan.entries.size() > 1;
        return ImageSource{[plan = std::move(plan)] { return read_image(plan); }};
    };
    if (call.arguments.has("from") || call.arguments.has("to")) {
        if (call.arguments.has("image"))
            return fail(ErrorCode::invalid_argument, "give an image or a range, not both");
        return from_plan(WEFT_TRY(timeline_of(call).cover(WEFT_TRY(time_range(call)))));
    }

    const history::Selector selector = WEFT_TRY(image_selector(call));
    const Result<history::ImagePtr> held = call.history.select(selector, now_of(call));
    if (held) return ImageSource{[image = *held] { return image; }};
    // Only memory has freezes and a live image, and it says best why it lacks them.
    const bool is_empty = call.history.images().empty();
    if (std::holds_alternative<history::FreezeId>(selector) ||
        (is_empty && (!call.control.catalog() || std::holds_alternative<history::BeforeLive>(selector)))) {
        return fail(held.error());
    }
    return from_plan(WEFT_TRY(timeline_of(call).select(selector)));
}

Json describe_image(const history::Image& image) {
    const history::Merged composition = image.composition();
    return Json::object({
        {"image", history::to_string(image.sweeps())},
        {"image_start", image.start},
        {"image_end", image.end},
        {"image_seconds", to_seconds(image.end - image.start)},
        {"image_sweeps", composition.sweeps},
        {"image_covered_seconds", to_seconds(composition.covered)},
        {"image_resolution_seconds", to_seconds(composition.resolution)},
    });
}

}  // namespace weft::admin
