#include "weft-reference/schemas.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "config/setting_table.hpp"

namespace weft::reference {
namespace {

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
        case real: schema["type"] = Json::array({"number", "string"}); break;
        case word: schema["enum"] = shape.words; break;
        // To other readers of YAML, a GUID or a group's id is a number.
        case text: schema["type"] = Json::array({"string", "integer"}); break;
        case list: schema["type"] = Json::array({"array", "string", "integer"}); break;
    }
    return schema;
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
    return without_braces(properties);
}

std::string without_braces(const Json& object) {
    const std::string text = object.dump();
    return text.substr(1, text.size() - 2);
}

Result<std::string> laid_out_as_json(const std::string& text) {
    const Json json = Json::parse(text, nullptr, /*allow_exceptions=*/false);
    if (json.is_discarded()) return fail(ErrorCode::invalid_argument, "the result is not JSON");
    return json.dump(2) + '\n';
}

}  // namespace weft::reference
