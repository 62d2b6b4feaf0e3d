#include "weft-reference/openapi.hpp"

#include <cctype>

#include "admin/routes/families.hpp"
#include "api/binding.hpp"
#include "base/text.hpp"
#include "weft-reference/records.hpp"
#include "weft-reference/schemas.hpp"

namespace weft::reference {
namespace {

Json schema_of(const api::Parameter& parameter) {
    Json schema{{"type", to_string(parameter.type)}, {"description", parameter.summary}};
    if (parameter.type == api::Parameter::Type::list) schema["items"]["type"] = "string";
    if (parameter.type == api::Parameter::Type::count) schema["minimum"] = 0;
    if (!parameter.choices.empty()) schema["enum"] = parameter.choices;
    return schema;
}

Json schema_of(const api::Shape& shape, std::string_view meaning = {});

Json type_of(const api::Shape& shape) {
    using enum api::Shape::Kind;
    switch (shape.kind) {
        case flag: return {{"type", "boolean"}};
        case count: return {{"type", "integer"}};
        case number: return {{"type", "number"}};
        case text: return {{"type", "string"}};
        case guid: return {{"type", "string"}, {"pattern", "^0x[0-9a-f]{16}$"}};
        case pkey: return {{"type", "string"}, {"pattern", "^0x[0-9a-f]{4}$"}};
        case time: return {{"type", "string"}, {"format", "date-time"}};
        case any_object: return {{"type", "object"}, {"additionalProperties", true}};
        case list: return {{"type", "array"}, {"items", schema_of(shape.members[0].shape)}};
        case by_name:
            return {{"type", "object"}, {"additionalProperties", schema_of(shape.members[0].shape)}};
        case record: break;
    }
    return {{"$ref", "#/components/schemas/" + shape.name}};
}

Json schema_of(const api::Shape& shape, std::string_view meaning) {
    Json schema = type_of(shape);
    // What stands beside a reference is ignored.
    if (schema.contains("$ref") && (shape.is_nullable || !meaning.empty()))
        schema = {{"allOf", Json::array({schema})}};
    if (shape.is_nullable) schema["nullable"] = true;
    if (!meaning.empty()) schema["description"] = meaning;
    return schema;
}

// "post_v1_freezes_id_renew"
std::string operation_id(const api::Endpoint& endpoint) {
    std::string id = to_lower(endpoint.method);
    for (const char letter : endpoint.path) {
        if (letter != '{' && letter != '}') id += std::isalnum(letter) != 0 ? letter : '_';
    }
    return id.ends_with('_') ? id + "index" : id;
}

Json responses_of(const admin::Route& route) {
    Json done{{"description", "Done."}};
    if (const std::optional<api::Shape> reply = route.reply_shape())
        done["content"]["application/json"]["schema"] = schema_of(*reply);
    if (!route.endpoint.media_type.empty())
        done["content"][route.endpoint.media_type]["schema"]["type"] = "string";
    return {{"2XX", done}, {"default", {{"$ref", "#/components/responses/error"}}}};
}

Json operation_of(const admin::Route& route) {
    const api::Endpoint& endpoint = route.endpoint;
    const api::Words roles = roles_in(endpoint.audience);
    Json operation{
        {"operationId", operation_id(endpoint)},
        {"summary", endpoint.summary},
        {"tags", Json::array({endpoint.audience >= api::Audience::key_admins ? "change" : "read"})},
        {"x-roles", api::Strings(roles.begin(), roles.end())}};
    Json body{{"type", "object"}, {"additionalProperties", false}};
    for (const api::Parameter& parameter : route.parameters) {
        const api::Place place = place_of(parameter.name, endpoint);
        if (place == api::Place::body) {
            body["properties"][parameter.name] = schema_of(parameter);
            if (parameter.required) body["required"].push_back(parameter.name);
            continue;
        }
        operation["parameters"].push_back({{"name", parameter.name},
                                           {"in", to_string(place)},
                                           {"required", parameter.required || place == api::Place::path},
                                           {"schema", schema_of(parameter)}});
    }
    if (body.contains("properties")) {
        operation["requestBody"]["required"] = body.contains("required");
        operation["requestBody"]["content"]["application/json"]["schema"] = body;
    }
    operation["responses"] = responses_of(route);
    return operation;
}

}  // namespace

std::string openapi_paths() {
    Json paths;
    for (const admin::Route& route : admin::all_routes())
        paths[route.endpoint.path][to_lower(route.endpoint.method)] = operation_of(route);
    return without_braces(paths);
}

std::string openapi_schemas() {
    Json schemas;
    for (const auto& [name, record] : reply_records()) {
        Json& schema = schemas[name];
        schema["type"] = "object";
        for (const api::Shape::Member& field : api::fields_of(record)) {
            schema["properties"][field.name] = schema_of(field.shape, field.meaning);
            if (!field.is_omittable) schema["required"].push_back(field.name);
        }
    }
    return without_braces(schemas);
}

}  // namespace weft::reference
