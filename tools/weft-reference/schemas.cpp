#include "weft-reference/schemas.hpp"

#include <algorithm>
#include <cctype>

#include <nlohmann/json.hpp>

#include "admin/binding.hpp"
#include "admin/routes/families.hpp"
#include "base/text.hpp"
#include "config/setting_table.hpp"

namespace weft::reference {
namespace {

using Json = nlohmann::ordered_json;

std::string fields_of(const Json& object) {
    const std::string text = object.dump();
    return text.substr(1, text.size() - 2);
}

Json schema_of(const config::Setting& setting) {
    using enum config::Shape::Kind;
    const config::Shape& shape = setting.value.shape;
    const std::string usual = setting.value.show({});
    const bool is_literal =
        (shape.kind == boolean || shape.kind == number) && std::ranges::count(shape.words, usual) == 0;
    Json schema{{"description", fmt::format("{} {}", setting.meaning, setting.values_in_words())},
                {"default", is_literal ? Json::parse(usual) : Json(usual)}};
    switch (shape.kind) {
        case boolean:
            schema["enum"] = shape.words;
            schema["enum"].insert(schema["enum"].end(), {true, false});
            break;
        case number:
            schema.update({{"type", "integer"}, {"minimum", shape.least}, {"maximum", shape.most}});
            break;
        case word: schema["enum"] = shape.words; break;
        // To other readers of YAML, a GUID or a group's id is a number.
        case text: schema["type"] = Json::array({"string", "integer"}); break;
        case list: schema["type"] = Json::array({"array", "string", "integer"}); break;
    }
    return schema;
}

Json schema_of(const admin::Parameter& parameter) {
    Json schema{{"type", to_string(parameter.type)}, {"description", parameter.summary}};
    if (parameter.type == admin::Parameter::Type::list) schema["items"]["type"] = "string";
    if (parameter.type == admin::Parameter::Type::count) schema["minimum"] = 0;
    if (!parameter.choices.empty()) schema["enum"] = parameter.choices;
    return schema;
}

// "post_v1_freezes_id_renew"
std::string operation_id(const admin::Route& route) {
    std::string id = to_lower(route.method);
    for (const char letter : route.pattern) {
        if (letter != '{' && letter != '}') id += std::isalnum(letter) != 0 ? letter : '_';
    }
    return id.ends_with('_') ? id + "index" : id;
}

Json responses_of(const admin::Route& route) {
    Json responses;
    responses["2XX"]["description"] = "Done. The page api.md lists the fields.";
    responses["2XX"]["content"][route.reply_type]["schema"]["type"] =
        route.reply_type == "application/json" ? "object" : "string";
    responses["default"]["$ref"] = "#/components/responses/error";
    return responses;
}

Json operation_of(const admin::Route& route) {
    Json operation{{"operationId", operation_id(route)},
                   {"summary", route.summary},
                   {"tags", Json::array({route.access == admin::Access::change ? "change" : "read"})}};
    Json body{{"type", "object"}, {"additionalProperties", false}};
    for (const admin::Parameter& parameter : route.parameters) {
        const admin::Place place = admin::place_of(parameter.name, route.method, route.pattern);
        if (place == admin::Place::body) {
            body["properties"][parameter.name] = schema_of(parameter);
            if (parameter.required) body["required"].push_back(parameter.name);
            continue;
        }
        operation["parameters"].push_back({{"name", parameter.name},
                                           {"in", to_string(place)},
                                           {"required", parameter.required || place == admin::Place::path},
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

std::string setting_properties() {
    Json properties;
    for (const config::Setting& setting : config::setting_table()) {
        const std::vector<std::string_view> names = split(setting.key, '.');
        Json& section = properties[names.front()];
        section["type"] = Json::array({"object", "null"});
        section["additionalProperties"] = false;
        section["properties"][names.back()] = schema_of(setting);
        properties[setting.key]["$ref"] =
            fmt::format("#/properties/{}/properties/{}", names.front(), names.back());
    }
    return fields_of(properties);
}

std::string api_paths() {
    Json paths;
    for (const admin::Route& route : admin::all_routes())
        paths[route.pattern][to_lower(route.method)] = operation_of(route);
    return fields_of(paths);
}

Result<std::string> laid_out_as_json(const std::string& text) {
    const Json json = Json::parse(text, nullptr, /*allow_exceptions=*/false);
    if (json.is_discarded()) return fail(ErrorCode::invalid_argument, "the result is not JSON");
    return json.dump(2) + '\n';
}

}  // namespace weft::reference
