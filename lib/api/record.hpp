// How a request or a reply is declared. It is a plain struct, and its one list of fields also gives its JSON,
// its schema and its entry in the manual:
//
//     struct Sweep {
//         WEFT_FIELDS((std::string, cause, "Why it ran"),
//                     (Count, gets))
//     };
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "base/clock.hpp"
#include "base/ids.hpp"

// NOLINTBEGIN(readability-redundant-member-init): numbers need the braces, and the macro cannot tell
// Each argument is (type, name) or (type, name, "meaning").
#define WEFT_FIELDS(...)                                                                      \
    WEFT_FOR_EACH(WEFT_DECLARE_FIELD, __VA_ARGS__)                                            \
    static void each_field([[maybe_unused]] auto& self, [[maybe_unused]] const auto& visit) { \
        WEFT_FOR_EACH(WEFT_VISIT_FIELD, __VA_ARGS__)                                          \
    }
// NOLINTBEGIN(bugprone-macro-parentheses): these are types, names and lists of arguments
#define WEFT_DECLARE_FIELD(type, name, ...) type name{};
#define WEFT_VISIT_FIELD(type, name, ...) visit(::weft::api::Field{#name, "" __VA_ARGS__}, self.name);

// The preprocessor has no loops, but scans again on request. This is enough for 64 fields.
#define WEFT_FOR_EACH(macro, ...) __VA_OPT__(WEFT_SCAN_64(WEFT_STEP(macro, __VA_ARGS__)))
#define WEFT_STEP(macro, first, ...) macro first __VA_OPT__(WEFT_STEP_AGAIN WEFT_LATER(macro, __VA_ARGS__))
#define WEFT_STEP_AGAIN() WEFT_STEP
#define WEFT_LATER ()
// NOLINTEND(bugprone-macro-parentheses)
#define WEFT_SCAN_64(...) WEFT_SCAN_16(WEFT_SCAN_16(WEFT_SCAN_16(WEFT_SCAN_16(__VA_ARGS__))))
#define WEFT_SCAN_16(...) WEFT_SCAN_4(WEFT_SCAN_4(WEFT_SCAN_4(WEFT_SCAN_4(__VA_ARGS__))))
#define WEFT_SCAN_4(...) WEFT_SCAN(WEFT_SCAN(WEFT_SCAN(WEFT_SCAN(__VA_ARGS__))))
#define WEFT_SCAN(...) __VA_ARGS__
// NOLINTEND(readability-redundant-member-init)

namespace weft::api {

struct Field {
    // A member whose name would be a keyword has an underscore after it.
    consteval Field(std::string_view member, std::string_view words)
        : name(member.substr(0, member.find_last_not_of('_') + 1)), meaning(words) {}

    std::string_view name;
    std::string_view meaning;
};

template <class T>
concept Record = requires(T& record) { T::each_field(record, 0); };

using Count = std::uint64_t;
using Strings = std::vector<std::string>;

// A string from a fixed vocabulary, such as a state or a code.
struct Word : std::string {
    Word() = default;
    Word(const std::convertible_to<std::string_view> auto& text) : std::string(std::string_view{text}) {}
};

using Words = std::vector<Word>;

// In a reply, a std::optional is null where it is empty, and this is left out.
template <class T>
struct Omittable : std::optional<T> {
    using std::optional<T>::optional;
    Omittable() = default;
    Omittable(std::optional<T> given) : std::optional<T>(std::move(given)) {}
};

// The fields of this record, or of this std::optional of one, stand among those of the outer record.
template <class T>
struct Flat : T {
    Flat() = default;
    template <std::convertible_to<T> Given>
    Flat(Given given) : T(static_cast<T>(std::move(given))) {}
};

// An object whose names are data, such as those of counters.
template <class T>
struct ByName : std::vector<std::pair<std::string, T>> {
    // Blank if there is none.
    T of(std::string_view name) const {
        const auto found = std::ranges::find(*this, name, &std::pair<std::string, T>::first);
        return found != this->end() ? found->second : T{};
    }
};

template <class T, template <class> class Wrapper>
inline constexpr bool is_a = false;
template <class T, template <class> class Wrapper>
inline constexpr bool is_a<Wrapper<T>, Wrapper> = true;
template <class T>
inline constexpr bool is_list = false;
template <class T>
inline constexpr bool is_list<std::vector<T>> = true;

// Three ways to fill a field.

template <class Items, class Convert>
auto list_of(const Items& items, const Convert& convert) {
    std::vector<std::decay_t<std::invoke_result_t<const Convert&, decltype(*std::begin(items))>>> list;
    list.reserve(std::size(items));
    for (const auto& item : items) list.push_back(std::invoke(convert, item));
    return list;
}

template <class Optional, class Convert>
auto if_any(const Optional& given, const Convert& convert) {
    using Converted = std::decay_t<std::invoke_result_t<const Convert&, decltype(*given)>>;
    return given ? std::optional<Converted>{std::invoke(convert, *given)} : std::nullopt;
}

inline std::optional<std::string> unless_empty(std::string_view text) {
    return text.empty() ? std::nullopt : std::optional<std::string>{text};
}

}  // namespace weft::api

template <>
struct fmt::formatter<weft::api::Word> : fmt::formatter<std::string_view> {};
