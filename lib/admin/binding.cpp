#include "admin/binding.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace weft::admin {
namespace {

using Type = Parameter::Type;

std::vector<std::string_view> segments_of(std::string_view path) {
    if (path.ends_with('/')) path.remove_suffix(1);
    return split(path, '/');
}

std::optional<Arguments::Value> value_from(Type type, const std::string& text) {
    switch (type) {
        case Type::text: return text;
        case Type::list: return Arguments::List{text};
        case Type::count: return parse_digits(text, 10);
        case Type::flag:
            if (text.empty() || text == "true" || text == "1") return true;
            if (text == "false" || text == "0") return false;
    }
    return std::nullopt;
}

std::optional<Arguments::Value> list_from(const JsonValue& json) {
    if (!json.is<JsonValue::Items>()) return std::nullopt;
    Arguments::List list;
    list.reserve(json.items().size());
    for (const JsonValue& item : json.items()) {
        if (!item.is<std::string>()) return std::nullopt;
        list.emplace_back(item.text());
    }
    return list;
}

std::optional<Arguments::Value> value_from(Type type, const JsonValue& json) {
    if (type == Type::list) return list_from(json);
    if (type == Type::text && json.is<std::string>()) return std::string{json.text()};
    if (type == Type::count && json.is<std::uint64_t>()) return json.count();
    if (type == Type::flag && json.is<bool>()) return json.is_true();
    return std::nullopt;
}

bool is_among_choices(const Parameter& parameter, const Arguments::Value& value) {
    return parameter.choices.empty() ||
           std::ranges::count(parameter.choices, std::get<std::string>(value)) > 0;
}

std::string expectation_of(const Parameter& parameter) {
    if (!parameter.choices.empty()) return fmt::format("one of {}", fmt::join(parameter.choices, ", "));
    if (parameter.type == Type::text) return "a string";
    if (parameter.type == Type::list) return "a list of strings";
    return parameter.type == Type::flag ? "true or false" : "a whole number, 0 or more";
}

Result<const Parameter*> find_parameter(const Route& route, std::string_view name, Place place) {
    const auto found = std::ranges::find(route.parameters, name, &Parameter::name);
    if (found == route.parameters.end()) {
        std::vector<std::string> known;
        known.reserve(route.parameters.size());
        for (const Parameter& parameter : route.parameters) known.emplace_back(parameter.name);
        return fail(ErrorCode::invalid_argument, "unknown {} {}; {} {} takes {}",
                    place == Place::body ? "field" : "parameter", in_quotes(name), route.method,
                    route.pattern, known.empty() ? "none" : listed(known, known.size()));
    }
    if (const Place proper = place_of(name, route.method, route.pattern); proper != place) {
        return fail(ErrorCode::invalid_argument, "{} belongs in the {}, not in the {}", in_quotes(name),
                    to_string(proper), to_string(place));
    }
    return &*found;
}

template <class Given>
Result<> bind_from(Place place, const Given& given, const Route& route, Arguments& arguments) {
    for (const auto& [name, written] : given) {
        const Parameter& parameter = *WEFT_TRY(find_parameter(route, name, place));
        std::optional<Arguments::Value> value = value_from(parameter.type, written);
        if (!value || !is_among_choices(parameter, *value)) {
            return fail(ErrorCode::invalid_argument, "{} must be {}", in_quotes(name),
                        expectation_of(parameter));
        }
        if (!arguments.set(parameter, *std::move(value))) {
            return fail(ErrorCode::invalid_argument, "{} is given twice", in_quotes(name));
        }
    }
    return {};
}

Result<JsonValue> parse_body(std::string_view body) {
    if (trim(body).empty()) return JsonValue{};
    Result<JsonValue> json = JsonValue::parse(body, limits::body_depth);
    if (!json) return fail(json.error().code, "the body is not usable JSON: {}", json.error().message);
    if (!json->is<JsonValue::Fields>())
        return fail(ErrorCode::invalid_argument, "the body must be an object");
    return json;
}

}  // namespace

std::string_view to_string(Place place) {
    switch (place) {
        case Place::path: return "path";
        case Place::query: return "query";
        case Place::body: break;
    }
    return "body";
}

Place place_of(std::string_view parameter, std::string_view method, std::string_view pattern) {
    if (pattern.find(fmt::format("{{{}}}", parameter)) != std::string_view::npos) return Place::path;
    return method == "POST" || method == "PUT" ? Place::body : Place::query;
}

std::optional<NamedValues> match_path(std::string_view pattern, std::string_view path) {
    const std::vector<std::string_view> wanted = segments_of(pattern);
    const std::vector<std::string_view> given = segments_of(path);
    if (wanted.size() != given.size()) return std::nullopt;

    NamedValues values;
    for (std::size_t i = 0; i < wanted.size(); ++i) {
        if (wanted[i].starts_with('{') && !given[i].empty()) {
            values.emplace_back(wanted[i].substr(1, wanted[i].size() - 2), given[i]);
        } else if (wanted[i] != given[i]) {
            return std::nullopt;
        }
    }
    return values;
}

Result<Arguments> bind_arguments(const Route& route, const Request& request) {
    const JsonValue body = WEFT_TRY(parse_body(request.body));
    Arguments arguments;
    WEFT_TRY(bind_from(Place::path, match_path(route.pattern, request.path).value(), route, arguments));
    WEFT_TRY(bind_from(Place::query, request.query, route, arguments));
    WEFT_TRY(bind_from(Place::body, body.fields(), route, arguments));

    for (const Parameter& parameter : route.parameters) {
        const bool is_given = parameter.type == Type::list ? !arguments.list(parameter.name).empty()
                                                           : arguments.has(parameter.name);
        if (parameter.required && !is_given) {
            return fail(ErrorCode::invalid_argument, "the {} lacks {}: {}",
                        to_string(place_of(parameter.name, route.method, route.pattern)),
                        in_quotes(parameter.name), parameter.summary);
        }
    }
    return arguments;
}

}  // namespace weft::admin
