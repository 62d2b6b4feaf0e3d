// The list of routes, made from their own declarations.
#include "admin/routes/families.hpp"
#include "api/binding.hpp"
#include "api/manager.hpp"

namespace weft::admin {
namespace {

api::RouteEntry describe_route(const Route& route) {
    const api::Endpoint& endpoint = route.endpoint;
    const auto describe_parameter = [&](const api::Parameter& parameter) {
        api::RouteParameter described{.name = parameter.name,
                                      .in = to_string(place_of(parameter.name, endpoint)),
                                      .type = to_string(parameter.type),
                                      .required = parameter.required,
                                      .summary = parameter.summary};
        if (!parameter.choices.empty())
            described.choices.emplace(parameter.choices.begin(), parameter.choices.end());
        return described;
    };
    return {.method = endpoint.method,
            .path = endpoint.path,
            .access = endpoint.audience >= api::Audience::key_admins ? "change" : "read",
            .roles = roles_in(endpoint.audience),
            .summary = endpoint.summary,
            .parameters = list_of(route.parameters, describe_parameter)};
}

OffLoop<api::RouteList> list_routes(const Call& call, const api::ListRoutes& /*request*/) {
    return [&routes = call.routes] { return api::RouteList{list_of(routes, describe_route)}; };
}

}  // namespace

Routes index_routes() {
    return {route<api::ListRoutes>(list_routes)};
}

}  // namespace weft::admin
