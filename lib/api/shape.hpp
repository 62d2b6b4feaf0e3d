// The type of a reply as data, for the OpenAPI description and the manual.
#pragma once

#include <typeinfo>

#include "api/json.hpp"
#include "api/record.hpp"

namespace weft::api {

struct Shape {
    enum class Kind : std::uint8_t {
        flag,
        count,
        number,
        text,
        guid,
        pkey,
        time,
        any_object,
        list,
        by_name,
        record
    };
    struct Member;

    Kind kind = Kind::record;
    bool is_nullable = false;
    std::string name;             // of a record
    std::vector<Member> members;  // a record's fields, or the one item of a list or of an object by name
};

struct Shape::Member {
    std::string_view name;
    std::string_view meaning;
    Shape shape;
    bool is_omittable = false;
    bool is_flat = false;  // the shape's own members stand in its place
};

std::string name_of_record(const std::type_info& type);  // "Port", "LinkOfPort"

template <class T>
T unwrapped(const Flat<T>& flat);

template <class T>
Shape shape_of() {
    using enum Shape::Kind;
    if constexpr (is_a<T, Flat>) {
        return shape_of<decltype(unwrapped(T{}))>();
    } else if constexpr (Record<T>) {
        Shape shape{.name = name_of_record(typeid(T))};
        const T blank{};
        T::each_field(blank, [&]<class Value>(Field field, const Value& /*value*/) {
            shape.members.push_back(
                {field.name, field.meaning, shape_of<Value>(), is_a<Value, Omittable>, is_a<Value, Flat>});
        });
        return shape;
    } else if constexpr (is_a<T, std::optional> || is_a<T, Omittable>) {
        Shape shape = shape_of<typename T::value_type>();
        shape.is_nullable = is_a<T, std::optional>;
        return shape;
    } else if constexpr (is_a<T, ByName>) {
        return {.kind = by_name, .members = {{.shape = shape_of<typename T::value_type::second_type>()}}};
    } else if constexpr (is_list<T>) {
        return {.kind = list, .members = {{.shape = shape_of<typename T::value_type>()}}};
    } else {
        if (std::same_as<T, bool>) return {flag};
        if (std::same_as<T, double>) return {number};
        if (std::derived_from<T, std::string>) return {text};
        if (std::same_as<T, Guid>) return {guid};
        if (std::same_as<T, PKey>) return {pkey};
        if (std::same_as<T, WallTime>) return {time};
        return {std::same_as<T, JsonValue> ? any_object : count};
    }
}

// A record's fields as JSON has them: those of flat members are written out.
std::vector<Shape::Member> fields_of(const Shape& record);

}  // namespace weft::api
