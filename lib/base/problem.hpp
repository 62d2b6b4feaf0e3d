// What `weftctl status` tells an administrator to look at.
#pragma once

#include <compare>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace weft {

struct Problem {
    enum class Severity : std::uint8_t {
        error,    // the fabric is not as it should be, so the manager is not healthy
        warning,  // worth knowing, but nothing is broken
    };

    std::string code;     // stable, for programs: "duplicate_guid"
    std::string message;  // one sentence, for people
    Severity severity = Severity::error;

    auto operator<=>(const Problem&) const = default;
};

// Adds one problem for all the cases, if there are any: its message, a colon, and the first few of them.
void report(std::vector<Problem>& problems, Problem kind, std::span<const std::string> cases);

}  // namespace weft
