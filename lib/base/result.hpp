// Expected failures are values. Exceptions and assertions are for bugs.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>  // fmt::join, for every module: from fmt 11 on, format.h lacks it
#include <tl/expected.hpp>

namespace weft {

// The names of these are the admin API's error codes, so they never change.
enum class ErrorCode : std::uint8_t {
    invalid_argument,
    not_found,
    ambiguous,
    expired,
    conflict,
    limit_exceeded,
    permission_denied,
    unavailable,
    unsupported,
    timeout,
    refused,
    io_error,
    precondition_failed,
};

std::string_view to_string(ErrorCode code);

struct Error {
    ErrorCode code;
    std::string message;  // for a person: the place, the cause and, where there is one, the remedy

    bool operator==(const Error&) const = default;
};

template <class T = void>
using Result = tl::expected<T, Error>;

using Failure = tl::unexpected<Error>;

inline Failure fail(Error error) {
    return Failure{std::move(error)};
}

template <class... Args>
Failure fail(ErrorCode code, fmt::format_string<Args...> format, Args&&... args) {
    return fail(Error{code, fmt::format(format, std::forward<Args>(args)...)});
}

namespace detail {
template <class T>
T take_value(Result<T>& result) {
    return std::move(*result);
}
inline void take_value(Result<>& /*result*/) {}
}  // namespace detail

}  // namespace weft

// The value of a Result, or an early return of its error. Not for coroutines, nor among the members of an
// aggregate after the first, where g++ 12 would leak those before it.
#define WEFT_TRY(...) WEFT_TRY_AS(WEFT_JOIN(tried_, __COUNTER__), __VA_ARGS__)
#define WEFT_TRY_AS(name, ...)                                       \
    __extension__({                                                  \
        auto name = (__VA_ARGS__);                                   \
        if (!(name)) return ::weft::fail(std::move((name).error())); \
        ::weft::detail::take_value(name);                            \
    })
#define WEFT_JOIN(a, b) WEFT_JOIN_EXPANDED(a, b)
#define WEFT_JOIN_EXPANDED(a, b) a##b
