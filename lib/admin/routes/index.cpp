// The list of routes, made from their own declarations.
#include "admin/binding.hpp"
#include "admin/routes/families.hpp"

namespace weft::admin {
namespace {

Json describe_route(const Route& route) {
    const auto describe_parameter = [&](const Parameter& parameter) {
        Json json = Json::object({
            {"name", parameter.name},
            {"in", to_string(place_of(parameter.name, route.method, route.pattern))},
            {"type", to_string(parameter.type)},
            {"required", parameter.required},
            {"summary", parameter.summary},
        });
        if (!parameter.choices.empty()) json.add("choices", Json::array(parameter.choices));
        return json;
    };
    return Json::object({
        {"method", route.method},
        {"path", route.pattern},
        {"access", route.access == Access::change ? "change" : "read"},
        {"summary", route.summary},
        {"parameters", Json::array(route.parameters, describe_parameter)},
    });
}

Result<Reply> list_routes(const Call& call) {
    return json_response(Json::object({{"routes", Json::array(call.routes, describe_route)}}));
}

}  // namespace

Routes index_routes() {
    return {
        {.method = "GET",
         .pattern = "/v1/",
         .access = Access::read,
         .summary = "List the routes",
         .handler = list_routes},
    };
}

}  // namespace weft::admin
