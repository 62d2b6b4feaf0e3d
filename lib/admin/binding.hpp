// From the text of a request to the arguments of a route.
#pragma once

#include <optional>
#include <string_view>

#include "admin/route.hpp"

namespace weft::admin {

enum class Place : std::uint8_t { path, query, body };

std::string_view to_string(Place place);
Place place_of(std::string_view parameter, std::string_view method, std::string_view pattern);

// What stands in the path for each {name} of the pattern, if the path fits it. A last slash is ignored.
std::optional<NamedValues> match_path(std::string_view pattern, std::string_view path);

// Refuses whatever the route does not declare, or declares otherwise. The path must fit the route.
Result<Arguments> bind_arguments(const Route& route, const Request& request);

}  // namespace weft::admin
