#include "oracle/oracle.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

namespace weft::test {
namespace {

std::string text_of(std::span<const Problem> problems) {
    std::string text;
    for (const Problem& problem : problems) text += fmt::format("[{}: {}]", problem.code, problem.message);
    return text;
}

}  // namespace

Oracle::Oracle() : on_mismatch([](const std::string& what) { ADD_FAILURE() << what; }) {}

void Oracle::expect(bool is_same, std::string_view what) const {
    if (!is_same) on_mismatch(fmt::format("oracle: working from the change gave other {}", what));
}

void Oracle::compare(std::span<const Problem> problems, std::span<const Problem> full,
                     std::string_view what) const {
    if (!std::ranges::equal(problems, full))
        expect(false, fmt::format("{}: {} in place of {}", what, text_of(problems), text_of(full)));
}

}  // namespace weft::test
