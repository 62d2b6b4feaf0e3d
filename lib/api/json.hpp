// JSON for both ends of the API. nlohmann-json parses and escapes; this header keeps it out of every other
// file's compile time, and holds the API's one spelling of GUIDs, keys and times.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "base/clock.hpp"
#include "base/ids.hpp"
#include "base/result.hpp"

namespace weft::api {

// A value to send. It is text from the start, so a reply about 70,000 ports takes little more than its size.
class Json {
public:
    using Field = std::pair<std::string_view, Json>;

    Json(std::nullptr_t = nullptr) : text_("null") {}
    Json(std::integral auto number) : text_(fmt::to_string(number)) {}  // or a bool
    Json(double number);
    Json(std::string_view text);
    Json(const std::string& text) : Json(std::string_view{text}) {}
    Json(const char* text) : Json(std::string_view{text}) {}
    Json(Guid guid) : Json(to_string(guid)) {}
    Json(PKey key) : Json(to_string(key)) {}
    Json(Lid lid) : Json(lid.value()) {}
    Json(PortNumber number) : Json(number.value()) {}
    Json(WallTime time);  // 2025-03-01T02:00:00.000Z
    template <class T>
    Json(const std::optional<T>& value) : Json(value ? Json(*value) : Json()) {}

    static Json object(std::initializer_list<Field> fields = {});
    static Json array();
    template <class Items, class Convert = std::identity>
    static Json array(const Items& items, const Convert& convert = {}) {
        Json list = array();
        for (const auto& item : items) list.push(std::invoke(convert, item));
        return list;
    }

    void add(std::string_view name, const Json& value);  // to an object
    void push(const Json& item);                         // to an array

    const std::string& text() const& { return text_; }
    std::string text() && { return std::move(text_); }

private:
    void append(std::string_view label, std::string_view value);

    std::string text_;
};

// A value that was received. Whatever is missing or of another type reads as empty or zero.
class JsonValue {
public:
    using Items = std::vector<JsonValue>;
    using Fields = std::vector<std::pair<std::string, JsonValue>>;  // as written, repeats included

    // Refuses arrays and objects that are nested more than `most_depth` deep.
    static Result<JsonValue> parse(std::string_view text, std::size_t most_depth);

    // T is bool, std::uint64_t, double (any other number), std::string, Items or Fields.
    template <class T>
    bool is() const {
        return std::holds_alternative<T>(value_);
    }
    bool is_null() const { return is<std::monostate>(); }

    bool is_true() const { return is<bool>() && std::get<bool>(value_); }
    std::uint64_t count() const { return is<std::uint64_t>() ? std::get<std::uint64_t>(value_) : 0; }
    double number() const { return is<double>() ? std::get<double>(value_) : static_cast<double>(count()); }
    std::string_view text() const;
    std::optional<WallTime> time() const;
    std::span<const JsonValue> items() const;
    std::span<const Fields::value_type> fields() const;
    const JsonValue& operator[](std::string_view name) const;

    Json to_json() const;  // to pass it on

private:
    class Builder;

    std::variant<std::monostate, bool, std::uint64_t, double, std::string, Items, Fields> value_;
};

}  // namespace weft::api
