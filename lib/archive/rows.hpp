// Structs as rows of a table. A struct's stored fields are listed once, in a function that calls
// `field(name, member)` for each, and that list serves both directions.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include <fmt/format.h>

#include "archive/table.hpp"

namespace weft::archive {

constexpr std::size_t most_rows = 1U << 21;  // of any table: 49,151 LIDs come to far fewer ports

// An integer, an enum, an Id, or an optional one of those, which is stored as one more.
template <class T>
std::uint64_t to_number(const T& value) {
    if constexpr (requires { value.has_value(); }) {
        return value ? to_number(*value) + 1 : 0;
    } else if constexpr (requires { value.value(); }) {
        return value.value();
    } else {
        return static_cast<std::uint64_t>(value);
    }
}

template <class T>
T from_number(std::uint64_t number) {
    if constexpr (requires(T value) { value.has_value(); }) {
        return number == 0 ? T{} : T{from_number<typename T::value_type>(number - 1)};
    } else {
        return static_cast<T>(number);
    }
}

// The number of rows goes under `name`, and each field under "name.field". A text has its lengths there, and
// its letters under "name.field.text".
template <class Rows, class Fields>
void write_rows(TableWriter& table, std::string_view name, const Rows& rows, const Fields& fields) {
    struct Gathered {
        std::string_view field;
        Numbers numbers;
        std::string text;
    };
    std::vector<Gathered> columns;
    for (const auto& row : rows) {
        std::size_t position = 0;
        fields(row, [&]<class T>(std::string_view field, const T& value) {
            Gathered& column =
                position < columns.size() ? columns[position] : columns.emplace_back(Gathered{field});
            ++position;
            if constexpr (std::is_same_v<T, std::string>) {
                column.numbers.push_back(value.size());
                column.text += value;
            } else {
                column.numbers.push_back(to_number(value));
            }
        });
    }
    table.add_number(name, rows.size());
    for (const Gathered& column : columns) {
        table.add_numbers(fmt::format("{}.{}", name, column.field), column.numbers);
        table.add_bytes(fmt::format("{}.{}.text", name, column.field), column.text);
    }
}

// Reads no more than `most` rows.
template <class Row, class Fields>
std::vector<Row> read_rows(const Table& table, std::string_view name, const Fields& fields,
                           std::size_t most = most_rows) {
    struct Loaded {
        Numbers numbers;
        std::string_view text;
    };
    std::vector<Row> rows(std::min<std::uint64_t>(table.number(name), most));
    std::vector<Loaded> columns;
    for (std::size_t index = 0; index < rows.size(); ++index) {
        std::size_t position = 0;
        fields(rows[index], [&]<class T>(std::string_view field, T& value) {
            if (index == 0) {
                columns.push_back({table.numbers(fmt::format("{}.{}", name, field), rows.size()),
                                   table.bytes(fmt::format("{}.{}.text", name, field))});
            }
            Loaded& column = columns[position++];
            if constexpr (std::is_same_v<T, std::string>) {
                value = column.text.substr(0, column.numbers[index]);
                column.text.remove_prefix(value.size());
            } else {
                value = from_number<T>(column.numbers[index]);
            }
        });
    }
    return rows;
}

// For rows that are one number or one text.
inline constexpr auto whole_value = [](auto& value, const auto& field) { field("value", value); };

}  // namespace weft::archive
