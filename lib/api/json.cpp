#include "api/json.hpp"

#include <algorithm>
#include <cmath>

#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "base/wall_time.hpp"

namespace weft::api {
namespace {

bool needs_no_escape(char letter) {
    return letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\';
}

std::string as_json_string(std::string_view text) {
    if (std::ranges::all_of(text, needs_no_escape)) return fmt::format("\"{}\"", text);
    return nlohmann::json(text).dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
}

// The place and the cause, without the library's prefix or its echo of the input, which may be huge.
std::string parse_failure(std::string_view what) {
    what.remove_prefix(what.find("] ") + 2);
    constexpr std::size_t longest = 200;
    return printable(what.substr(0, std::min(what.find("; last read"), longest)));
}

}  // namespace

Json::Json(double number) : text_(std::isfinite(number) ? fmt::to_string(number) : "null") {}

Json::Json(std::string_view text) : text_(as_json_string(text)) {}

Json::Json(WallTime time) : Json(format_utc_time(time)) {}

Json Json::object(std::initializer_list<Field> fields) {
    Json json;
    json.text_ = "{}";
    for (const auto& [name, value] : fields) json.add(name, value);
    return json;
}

Json Json::array() {
    Json json;
    json.text_ = "[]";
    return json;
}

void Json::add(std::string_view name, const Json& value) {
    append(as_json_string(name) + ':', value.text_);
}

void Json::push(const Json& item) {
    append("", item.text_);
}

void Json::append(std::string_view label, std::string_view value) {
    const char closing_bracket = text_.back();
    text_.pop_back();
    if (text_.size() > 1) text_ += ',';
    text_.append(label).append(value).push_back(closing_bracket);
}

// Takes the parser's events. The library's own tree would put no limit on nesting, and would hide repeats.
class JsonValue::Builder {
public:
    explicit Builder(std::size_t most_depth) : most_depth_(most_depth) {}

    bool null() { return put(std::monostate{}); }
    bool boolean(bool value) { return put(value); }
    bool number_unsigned(std::uint64_t value) { return put(value); }
    bool number_integer(std::int64_t value) { return put(static_cast<double>(value)); }
    bool number_float(double value, const std::string& /*spelling*/) { return put(value); }
    bool string(std::string& value) { return put(std::move(value)); }
    bool binary(nlohmann::json::binary_t& /*value*/) { return false; }
    bool start_array(std::size_t /*size*/) { return open(Items{}); }
    bool start_object(std::size_t /*size*/) { return open(Fields{}); }
    bool end_array() { return close(); }
    bool end_object() { return close(); }

    bool key(std::string& name) {
        std::get<Fields>(open_.back().value_).emplace_back().first = std::move(name);
        return true;
    }

    bool parse_error(std::size_t /*position*/, const std::string& /*token*/, const std::exception& error) {
        result_ = fail(ErrorCode::invalid_argument, "{}", parse_failure(error.what()));
        return false;
    }

    Result<JsonValue> take() { return std::move(result_); }

private:
    JsonValue& next_place() {
        if (open_.empty()) return *result_;
        if (auto* items = std::get_if<Items>(&open_.back().value_)) return items->emplace_back();
        return std::get<Fields>(open_.back().value_).back().second;
    }

    template <class Value>
    bool put(Value value) {
        next_place().value_ = std::move(value);
        return true;
    }

    template <class Container>
    bool open(Container empty) {
        if (open_.size() == most_depth_) {
            result_ = fail(ErrorCode::invalid_argument, "it is nested more than {} deep", most_depth_);
            return false;
        }
        open_.emplace_back().value_ = std::move(empty);
        return true;
    }

    bool close() {
        JsonValue closed = std::move(open_.back());
        open_.pop_back();
        next_place() = std::move(closed);
        return true;
    }

    std::size_t most_depth_;
    std::vector<JsonValue> open_;
    Result<JsonValue> result_;
};

Result<JsonValue> JsonValue::parse(std::string_view text, std::size_t most_depth) {
    // The library would take a NUL for the end, and pass over whatever follows.
    if (text.find('\0') != std::string_view::npos) {
        return fail(ErrorCode::invalid_argument, "it holds a NUL byte; JSON is sent as UTF-8");
    }
    Builder builder{most_depth};
    nlohmann::json::sax_parse(text, &builder);
    return builder.take();
}

std::string_view JsonValue::text() const {
    return is<std::string>() ? std::get<std::string>(value_) : std::string_view{};
}

std::optional<WallTime> JsonValue::time() const {
    const Result<WallTime> parsed = parse_wall_time(text(), WallTime{});
    return parsed ? std::optional{*parsed} : std::nullopt;
}

std::span<const JsonValue> JsonValue::items() const {
    if (!is<Items>()) return {};
    return std::get<Items>(value_);
}

std::span<const JsonValue::Fields::value_type> JsonValue::fields() const {
    if (!is<Fields>()) return {};
    return std::get<Fields>(value_);
}

const JsonValue& JsonValue::operator[](std::string_view name) const {
    static const JsonValue missing{};
    for (const auto& [field, value] : fields()) {
        if (field == name) return value;
    }
    return missing;
}

// It recurses no deeper than parse allowed.
Json JsonValue::to_json() const {
    if (is<bool>()) return is_true();
    if (is<std::uint64_t>()) return count();
    if (is<double>()) return number();
    if (is<std::string>()) return text();
    if (is_null()) return {};
    Json json = is<Items>() ? Json::array() : Json::object();
    for (const JsonValue& item : items()) json.push(item.to_json());
    for (const auto& [name, value] : fields()) json.add(name, value.to_json());
    return json;
}

}  // namespace weft::api
