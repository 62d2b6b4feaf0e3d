#include "api/binding.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace weft::api {
namespace {

using Type = Parameter::Type;

std::vector<std::string_view> segments_of(std::string_view path) {
    if (path.ends_with('/')) path.remove_suffix(1);
    return split(path, '/');
}

std::optional<Value> value_from(Type type, const std::string& text) {
    switch (type) {
        case Type::text: return text;
        case Type::list: return Strings{text};
        case Type::count: return parse_digits(text, 10);
        case Type::flag:
            if (text.empty() || text == "true" || text == "1") return true;
            if (text == "false" || text == "0") return false;
    }
    return std::nullopt;
}

std::optional<Value> list_from(const JsonValue& json) {
    if (!json.is<JsonValue::Items>()) return std::nullopt;
    Strings list;
    list.reserve(json.items().size());
    for (const JsonValue& item : json.items()) {
        if (!item.is<std::string>()) return std::nullopt;
        list.emplace_back(item.text());
    }
    return list;
}

std::optional<Value> value_from(Type type, const JsonValue& json) {
    if (type == Type::list) return list_from(json);
    if (type == Type::text && json.is<std::string>()) return std::string{json.text()};
    if (type == Type::count && json.is<std::uint64_t>()) return json.count();
    if (type == Type::flag && json.is<bool>()) return json.is_true();
    return std::nullopt;
}

bool is_among_choices(const Parameter& parameter, const Value& value) {
    return parameter.choices.empty() ||
           std::ranges::count(parameter.choices, std::get<std::string>(value)) > 0;
}

std::string expectation_of(const Parameter& parameter) {
    if (!parameter.choices.empty()) return fmt::format("one of {}", fmt::join(parameter.choices, ", "));
    if (parameter.type == Type::text) return "a string";
    if (parameter.type == Type::list) return "a list of strings";
    return parameter.type == Type::flag ? "true or false" : "a whole number, 0 or more";
}

struct Route {
    const Endpoint& endpoint;
    std::span<const Parameter> parameters;
};

const Value* given_for(const Parameter& parameter, const Arguments& arguments) {
    const auto found = std::ranges::find(arguments, parameter.name, &Arguments::value_type::first);
    return found != arguments.end() ? &found->second : nullptr;
}

Result<const Parameter*> find_parameter(const Route& route, std::string_view name, Place place) {
    const auto found = std::ranges::find(route.parameters, name, &Parameter::name);
    if (found == route.parameters.end()) {
        std::vector<std::string> known;
        known.reserve(route.parameters.size());
        for (const Parameter& parameter : route.parameters) known.emplace_back(parameter.name);
        return fail(ErrorCode::invalid_argument, "unknown {} {}; {} {} takes {}",
                    place == Place::body ? "field" : "parameter", in_quotes(name), route.endpoint.method,
                    route.endpoint.path, known.empty() ? "none" : listed(known, known.size()));
    }
    if (const Place proper = place_of(name, route.endpoint); proper != place) {
        return fail(ErrorCode::invalid_argument, "{} belongs in the {}, not in the {}", in_quotes(name),
                    to_string(proper), to_string(place));
    }
    return &*found;
}

template <class Given>
Result<> bind_from(Place place, const Given& given, const Route& route, Arguments& arguments) {
    for (const auto& [name, written] : given) {
        const Parameter& parameter = *WEFT_TRY(find_parameter(route, name, place));
        std::optional<Value> value = value_from(parameter.type, written);
        if (!value || !is_among_choices(parameter, *value)) {
            return fail(ErrorCode::invalid_argument, "{} must be {}", in_quotes(name),
                        expectation_of(parameter));
        }
        if (given_for(parameter, arguments) != nullptr)
            return fail(ErrorCode::invalid_argument, "{} is given twice", in_quotes(name));
        arguments.emplace_back(name, *std::move(value));
    }
    return {};
}

struct ToJson {
    Json operator()(const Strings& list) const { return Json::array(list); }
    Json operator()(const auto& single) const { return single; }
};

bool has_body(const Endpoint& endpoint) {
    return endpoint.method == "POST" || endpoint.method == "PUT";
}

}  // namespace

Result<JsonValue> parse_body(std::string_view body) {
    if (trim(body).empty()) return JsonValue{};
    Result<JsonValue> json = JsonValue::parse(body, limits::body_depth);
    if (!json) return fail(json.error().code, "the body is not usable JSON: {}", json.error().message);
    if (!json->is<JsonValue::Fields>())
        return fail(ErrorCode::invalid_argument, "the body must be an object");
    return json;
}

std::string_view to_string(Place place) {
    switch (place) {
        case Place::path: return "path";
        case Place::query: return "query";
        case Place::body: break;
    }
    return "body";
}

Place place_of(std::string_view parameter, const Endpoint& endpoint) {
    if (endpoint.path.find(fmt::format("{{{}}}", parameter)) != std::string_view::npos) return Place::path;
    return has_body(endpoint) ? Place::body : Place::query;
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

Result<Arguments> bind_arguments(const Endpoint& endpoint, std::span<const Parameter> parameters,
                                 const Request& request) {
    const Route route{endpoint, parameters};
    const JsonValue body = WEFT_TRY(parse_body(request.body));
    Arguments arguments;
    WEFT_TRY(bind_from(Place::path, match_path(endpoint.path, request.path).value(), route, arguments));
    WEFT_TRY(bind_from(Place::query, request.query, route, arguments));
    WEFT_TRY(bind_from(Place::body, body.fields(), route, arguments));

    for (const Parameter& parameter : route.parameters) {
        const Value* given = given_for(parameter, arguments);
        if (parameter.required && (given == nullptr || *given == Value{Strings{}})) {
            return fail(ErrorCode::invalid_argument, "the {} lacks {}: {}",
                        to_string(place_of(parameter.name, endpoint)), in_quotes(parameter.name),
                        parameter.summary);
        }
    }
    return arguments;
}

Result<Request> http_request(const Endpoint& endpoint, const Arguments& arguments) {
    Request request{.method = std::string{endpoint.method}, .path = std::string{endpoint.path}};
    Json body = Json::object();
    for (const auto& [name, value] : arguments) {
        const std::string text = spelling_of(value);
        switch (place_of(name, endpoint)) {
            case Place::query: request.query.emplace_back(name, text); break;
            case Place::body: body.add(name, std::visit(ToJson{}, value)); break;
            case Place::path:
                // Either would turn the path into that of another route.
                if (text.empty() || text.find('/') != std::string::npos)
                    return fail(ErrorCode::invalid_argument, "{} is not a valid {}", in_quotes(text), name);
                request.path.replace(request.path.find('{' + name + '}'), name.size() + 2, text);
        }
    }
    if (has_body(endpoint)) request.body = std::move(body).text();
    return request;
}

}  // namespace weft::api
