#include "weft-reference/api_page.hpp"

#include <fmt/ranges.h>

#include "admin/routes/families.hpp"
#include "base/text.hpp"
#include "weft-reference/records.hpp"

namespace weft::reference {
namespace {

std::string in_words(const api::Shape& shape) {
    using enum api::Shape::Kind;
    const auto type = [&]() -> std::string {
        switch (shape.kind) {
            case flag: return "boolean";
            case count: return "integer";
            case number: return "number";
            case text: return "string";
            case guid: return "GUID";
            case pkey: return "P_Key";
            case time: return "time";
            case any_object: return "object";
            case list: return "list of " + in_words(shape.members[0].shape);
            case by_name: return in_words(shape.members[0].shape) + ", by name";
            case record: break;
        }
        return fmt::format("[{}](#{})", shape.name, to_lower(shape.name));
    };
    return type() + (shape.is_nullable ? " or null" : "");
}

std::string replies_of(const admin::Route& route) {
    std::vector<std::string> replies;
    if (const std::optional<api::Shape> reply = route.reply_shape()) replies.push_back(in_words(*reply));
    if (!route.endpoint.media_type.empty()) replies.push_back(fmt::format("`{}`", route.endpoint.media_type));
    return fmt::format("{}", fmt::join(replies, " or "));
}

std::string row_of(const api::Parameter& parameter) {
    const std::string type = parameter.choices.empty()
                                 ? std::string{to_string(parameter.type)}
                                 : fmt::format("`{}`", fmt::join(parameter.choices, "`, `"));
    return fmt::format("| {0}`{1}`{0} | {2} | {3} |\n", parameter.required ? "**" : "", parameter.name, type,
                       parameter.summary);
}

}  // namespace

std::string routes_in_markdown() {
    std::string page;
    for (const admin::Route& route : admin::all_routes()) {
        const api::Endpoint& endpoint = route.endpoint;
        page += fmt::format("\n### `{} {}`\n\n{}. For {}. Reply: {}.\n", endpoint.method, endpoint.path,
                            endpoint.summary, api::in_words(endpoint.audience), replies_of(route));
        if (!route.parameters.empty()) page += "\n| Parameter | Type | Meaning |\n|---|---|---|\n";
        for (const api::Parameter& parameter : route.parameters) page += row_of(parameter);
    }
    return page;
}

std::string records_in_markdown() {
    std::string page;
    for (const auto& [name, record] : reply_records()) {
        page += fmt::format("\n### {}\n\n| Field | Type | Meaning |\n|---|---|---|\n", name);
        for (const api::Shape::Member& field : api::fields_of(record)) {
            page += fmt::format("| `{}` | {}{} | {} |\n", field.name, in_words(field.shape),
                                field.is_omittable ? ", or left out" : "", field.meaning);
        }
    }
    return page;
}

}  // namespace weft::reference
