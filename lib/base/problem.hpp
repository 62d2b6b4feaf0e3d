// What `weftctl status` tells an administrator to look at.
#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/text.hpp"

namespace weft {

struct Problem {
    enum class Severity : std::uint8_t {
        error,    // the fabric is not as it should be, so the manager is not healthy
        warning,  // worth knowing, but nothing is broken
    };

    // A device or a cable that it is about.
    struct Subject {
        std::string name;
        std::string peer;  // the far end of a cable
        auto operator<=>(const Subject&) const = default;
    };

    std::string code;     // stable, for programs: "duplicate_guid"
    std::string message;  // one sentence, for people
    Severity severity = Severity::error;
    std::vector<Subject> subjects;  // for programs, where the message names only the first few

    // As many as a reply or a scrape names.
    std::span<const Subject> first_subjects() const {
        return std::span{subjects}.first(std::min<std::size_t>(subjects.size(), 256));
    }
    auto operator<=>(const Problem&) const = default;
};

// Adds one problem for all the cases, if there are any: its message, a colon, and the first few of them.
void report(std::vector<Problem>& problems, Problem kind, std::span<const std::string> cases);

// The same for cases that may be thousands. Only those that are named are put into words.
template <class Cases, class Describe>
void report(std::vector<Problem>& problems, Problem kind, const Cases& cases, const Describe& describe) {
    std::vector<std::string> first;
    for (auto next = cases.begin(); next != cases.end() && first.size() < usually_listed; ++next)
        first.push_back(describe(*next));
    if (first.empty()) return;
    kind.message += ": " + listed_first(first, cases.size());
    problems.push_back(std::move(kind));
}

}  // namespace weft
