#include "base/spelling.hpp"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "base/text.hpp"

namespace weft {
namespace {

// Levenshtein's distance, one row at a time.
std::size_t edits_between(std::string_view from, std::string_view to) {
    std::vector<std::size_t> row(to.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : from) {
        std::size_t diagonal = row[0]++;
        for (std::size_t at = 1; at < row.size(); ++at) {
            const std::size_t replaced = diagonal + (letter == to[at - 1] ? 0 : 1);
            diagonal = std::exchange(row[at], std::min({replaced, row[at] + 1, row[at - 1] + 1}));
        }
    }
    return row.back();
}

}  // namespace

bool is_plain_name(std::string_view text) {
    constexpr std::string_view allowed = "abcdefghijklmnopqrstuvwxyz0123456789._-ABCDEFGHIJKLMNOPQRSTUVWXYZ";
    return !text.empty() && text.find_first_not_of(allowed) == std::string_view::npos;
}

std::string suggest(std::string_view word, std::span<const std::string_view> choices) {
    constexpr std::size_t longest_compared = 100;
    const std::string typed = to_lower(word.substr(0, longest_compared));
    const auto edits = [&](std::string_view choice) { return edits_between(typed, choice); };
    const auto nearest = std::ranges::min_element(choices, {}, edits);
    const bool is_close =
        nearest != choices.end() && edits(*nearest) <= std::max<std::size_t>(2, nearest->size() / 3);
    if (is_close || choices.size() == 1) return fmt::format("did you mean \"{}\"?", *nearest);
    return fmt::format("choose from {}", fmt::join(choices, ", "));
}

}  // namespace weft
