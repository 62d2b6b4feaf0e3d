// Records to JSON and back.
#pragma once

#include "api/json.hpp"
#include "api/record.hpp"

namespace weft::api {

template <class T>
Json to_json(const T& value);

template <class T>
void add_fields(Json& object, const T& record) {
    if constexpr (Record<T>) {
        T::each_field(record, [&]<class Value>(Field field, const Value& value) {
            if constexpr (is_a<Value, Flat>) {
                add_fields(object, value);
            } else if constexpr (is_a<Value, Omittable>) {
                if (value) object.add(field.name, to_json(*value));
            } else {
                object.add(field.name, to_json(value));
            }
        });
    } else if (record) {
        add_fields(object, *record);
    }
}

template <class T>
Json to_json(const T& value) {
    if constexpr (Record<T>) {
        Json object = Json::object();
        add_fields(object, value);
        return object;
    } else if constexpr (is_a<T, ByName>) {
        Json object = Json::object();
        for (const auto& [name, item] : value) object.add(name, to_json(item));
        return object;
    } else if constexpr (is_list<T>) {
        return Json::array(value, to_json<typename T::value_type>);
    } else if constexpr (is_a<T, std::optional>) {
        return value ? to_json(*value) : Json{};
    } else if constexpr (std::same_as<T, JsonValue>) {
        return value.to_json();
    } else {
        return Json{value};
    }
}

// Each is false for a value of another type.
bool read_scalar(const JsonValue& json, bool& value);
bool read_scalar(const JsonValue& json, Count& value);
bool read_scalar(const JsonValue& json, double& value);
bool read_scalar(const JsonValue& json, std::string& value);
bool read_scalar(const JsonValue& json, Guid& value);
bool read_scalar(const JsonValue& json, PKey& value);
bool read_scalar(const JsonValue& json, Lid& value);
bool read_scalar(const JsonValue& json, PortNumber& value);
bool read_scalar(const JsonValue& json, WallTime& value);
bool read_scalar(const JsonValue& json, JsonValue& value);

template <class T>
bool read_json(const JsonValue& json, T& value);

template <class T>
bool read_fields(const JsonValue& object, T& record) {
    bool fits = object.is<JsonValue::Fields>();
    if constexpr (Record<T>) {
        T::each_field(record, [&]<class Value>(Field field, Value& value) {
            if constexpr (is_a<Value, Flat>) {
                fits = read_fields(object, value) && fits;
            } else {
                fits = read_json(object[field.name], value) && fits;
            }
        });
    } else {
        bool is_there = false;
        T::value_type::each_field(record.emplace(), [&](Field field, const auto& /*value*/) {
            is_there = is_there || !object[field.name].is_null();
        });
        fits = read_fields(object, *record);
        if (!is_there) record.reset();
    }
    return fits;
}

// A field that is missing stays blank and an unknown one is passed over, so that a client keeps working with
// a daemon of another version. It is false if a value has another type.
template <class T>
bool read_json(const JsonValue& json, T& value) {
    if (json.is_null()) return true;
    if constexpr (Record<T>) {
        return read_fields(json, value);
    } else if constexpr (is_a<T, ByName>) {
        return json.is<JsonValue::Fields>() && std::ranges::all_of(json.fields(), [&](const auto& field) {
                   value.emplace_back().first = field.first;
                   return read_json(field.second, value.back().second);
               });
    } else if constexpr (is_list<T>) {
        return json.is<JsonValue::Items>() && std::ranges::all_of(json.items(), [&](const JsonValue& item) {
                   return read_json(item, value.emplace_back());
               });
    } else if constexpr (is_a<T, std::optional> || is_a<T, Omittable>) {
        return read_json(json, value.emplace());
    } else {
        return read_scalar(json, value);
    }
}

}  // namespace weft::api
