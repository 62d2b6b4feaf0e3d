// The YAML under both files: a small, bounded tree in which every value knows its place. Scalars stay text,
// so YAML's guesses at types (octal, sexagesimal, "no") never change what was written.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/result.hpp"
#include "config/place.hpp"

namespace weft::config::yaml {

constexpr std::size_t most_bytes = 8 << 20;
constexpr std::size_t most_depth = 16;
constexpr std::size_t most_values = 1'000'000;  // an alias counts as all that it stands for
constexpr std::size_t bytes_per_value = 64;  // long text weighs more, or its aliases could cost without bound

enum class Kind : std::uint8_t { nothing, scalar, list, map };

struct Value;
using ValuePtr = std::shared_ptr<const Value>;  // an alias shares its anchor's value

struct Field {
    std::string name;
    Place place;  // of the name
    ValuePtr value;

    // The value, which must be a scalar, through a function from text to a Result. Errors gain their place.
    template <class Parse>
    std::invoke_result_t<Parse, std::string_view> read(Parse parse) const;
    // Fails unless the name is among these, and then suggests the nearest.
    Result<> expect_among(std::span<const std::string_view> names) const;

private:
    Result<std::string_view> text() const;
};

struct Value {
    Kind kind = Kind::nothing;
    Place place;
    std::string text;             // of a scalar
    std::vector<ValuePtr> items;  // of a list
    std::vector<Field> fields;    // of a map: no name twice, and "<<" already merged
    std::size_t weight = 0;       // what it counts towards most_values

    const Field* find(std::string_view name) const;
};

Failure too_many_values(const Place& place);

enum class Contents : std::uint8_t {
    ordinary,
    secret,  // errors quote nothing of the text
};

// The one document in the text; Kind::nothing if there is none. The tree refers to `file_name`.
Result<ValuePtr> parse(std::string_view text, std::string_view file_name,
                       Contents contents = Contents::ordinary);

template <class Parse>
std::invoke_result_t<Parse, std::string_view> Field::read(Parse parse) const {
    const std::string_view written = WEFT_TRY(text());
    auto result = parse(written);
    if (!result) return value->place.refuse("{}: {}", name, result.error().message);
    return result;
}

}  // namespace weft::config::yaml
