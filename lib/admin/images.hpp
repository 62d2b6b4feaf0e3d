// How any route takes an image, and says which one it used.
#pragma once

#include <array>

#include "admin/route.hpp"
#include "history/history.hpp"
#include "history/measures.hpp"

namespace weft::admin {

Parameter image_parameter(bool required = false);

history::Now now_of(const Call& call);
Result<history::Selector> image_selector(const Call& call);  // live, unless the call names another
Result<history::ImagePtr> selected_image(const Call& call);

// An object with the image's id and span, for a reply to add its own fields to.
Json describe_image(const history::Image& image);

// The rankings of /v1/focus, in the order of its reply.
inline constexpr std::array focus_measures{history::Measure::utilization, history::Measure::integrity,
                                           history::Measure::congestion};
std::vector<std::string_view> focus_measure_names();

}  // namespace weft::admin
