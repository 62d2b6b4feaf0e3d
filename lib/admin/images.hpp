// How any route takes an image, and says which one it used.
#pragma once

#include <array>

#include "admin/route.hpp"
#include "archive/timeline.hpp"
#include "history/history.hpp"
#include "history/measures.hpp"

namespace weft::admin {

// A route's own parameters, followed by `image`, `from` and `to`.
std::vector<Parameter> image_parameters(std::vector<Parameter> own = {});

// Yields the image that a call names: one from memory or disk, or one merged over a range of time. That may
// take long, so call it once, inside the route's OffLoop.
using ImageSource = std::function<Result<history::ImagePtr>()>;
Result<ImageSource> image_source(const Call& call);

Parameter image_parameter(bool required = false);  // for a route that takes no range

std::vector<Parameter> range_parameters(std::vector<Parameter> own);  // and `from` and `to` alone
// Without `from` the range is as long as given here; without that too, it is refused.
Result<archive::TimeRange> time_range(const Call& call, std::optional<Duration> usual_length = std::nullopt);
archive::Timeline timeline_of(const Call& call);

history::Now now_of(const Call& call);
Result<history::Selector> image_selector(const Call& call);  // live, unless the call names another

// An object with the image's id and span, for a reply to add its own fields to.
Json describe_image(const history::Image& image);

}  // namespace weft::admin
