// From the text of a request to the arguments of a route, and back.
#pragma once

#include <span>

#include "api/endpoint.hpp"

namespace weft::api {

enum class Place : std::uint8_t { path, query, body };

std::string_view to_string(Place place);
Place place_of(std::string_view parameter, const Endpoint& endpoint);

// What stands in the path for each {name} of the pattern, if the path fits it. A last slash is ignored.
std::optional<NamedValues> match_path(std::string_view pattern, std::string_view path);

Result<JsonValue> parse_body(std::string_view body);  // an object, or null if it is blank

// Refuses whatever the route does not declare, or declares otherwise. The path must fit the route.
Result<Arguments> bind_arguments(const Endpoint& endpoint, std::span<const Parameter> parameters,
                                 const Request& request);

Result<Request> http_request(const Endpoint& endpoint, const Arguments& arguments);

}  // namespace weft::api
