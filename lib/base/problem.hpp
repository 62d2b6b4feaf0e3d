// What `weftctl status` tells an administrator to look at.
#pragma once

#include <compare>
#include <cstdint>
#include <string>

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

}  // namespace weft
