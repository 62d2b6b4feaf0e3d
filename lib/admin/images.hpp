// How any route takes an image, and says which one it used.
#pragma once

#include "admin/route.hpp"
#include "api/counters.hpp"
#include "archive/timeline.hpp"
#include "history/history.hpp"

namespace weft::admin {

// Yields the image that a call names: one from memory or disk, or one merged over a range of time. That may
// take long, so call it once, inside the route's OffLoop. A tenant gets its excerpt.
using ImageSource = std::function<Result<history::ImagePtr>()>;
Result<ImageSource> image_source(const Call& call, const api::ImageOrRange& when);
Result<ImageSource> image_source(const Call& call, const std::optional<std::string>& image);
// The same, or else the live image with user counters for its totals.
Later<ImageSource> counter_source(const Call& call, const api::CounterChoice& choice,
                                  std::optional<std::string> virtual_fabric);

struct ImageWalk {
    // Shows the images one by one, oldest first, and returns how many were damaged. Call it off the loop.
    std::function<Result<std::size_t>(const std::function<void(const history::Image&)>&)> run;
    std::size_t skipped = 0;
};
// They are of the finest tier that has no more than `most`, or else chosen at even steps.
Result<ImageWalk> images_along(const Call& call, archive::TimeRange range, std::size_t most);

// Without `from` the range is as long as given here; without that too, it is refused.
Result<archive::TimeRange> time_range(const Call& call, const api::Range& given,
                                      std::optional<Duration> usual_length = std::nullopt);
archive::Timeline timeline_of(const Call& call);
history::Now now_of(const Call& call);

api::ImageSpan describe_image(const history::Image& image);
api::Reading describe_reading(const history::Reading& reading);

}  // namespace weft::admin
