// Matchers and printers for the project's own types.
#pragma once

#include <ostream>
#include <string>

#include <gmock/gmock.h>

#include "base/ids.hpp"
#include "base/problem.hpp"
#include "base/result.hpp"

namespace weft {

template <class Tag, class Value>
std::ostream& operator<<(std::ostream& out, Id<Tag, Value> id) {
    return out << fmt::format("{}", id);
}

inline std::ostream& operator<<(std::ostream& out, PKey key) {
    return out << to_string(key);
}

inline std::ostream& operator<<(std::ostream& out, const Problem& problem) {
    return out << problem.code << ": " << problem.message;
}

namespace test {

// NOLINTBEGIN(readability-identifier-naming): matchers are named like GoogleTest's own
MATCHER(Succeeds, "") {
    if (!arg) *result_listener << "failed with: " << arg.error().message;
    return arg.has_value();
}

MATCHER_P2(FailsWith, code, words, "") {
    if (arg) return false;
    *result_listener << "failed with " << to_string(arg.error().code) << ": " << arg.error().message;
    return arg.error().code == code && arg.error().message.find(words) != std::string::npos;
}

MATCHER_P2(IsProblem, code, words, "") {
    return arg.code == code && arg.message.find(words) != std::string::npos;
}

// NOLINTEND(readability-identifier-naming)
}  // namespace test
}  // namespace weft
