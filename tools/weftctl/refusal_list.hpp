// The subnet administrator's refusals, as sentences.
#pragma once

#include <string>

#include "weftctl/format.hpp"

namespace weft::ctl {

// With a blank line and a heading before them, or nothing if there are none.
inline std::string refusal_list(const JsonValue& refusals) {
    std::string text;
    for (const JsonValue& refusal : refusals.items()) {
        const JsonValue& destination = refusal["destination"];
        const std::uint64_t count = refusal["count"].count();
        text += fmt::format("  {}  {} {} {}{}:\n      {}\n", as_time(refusal["last_time"]),
                            as_port(refusal["port"]),
                            refusal["request"].text() == "join" ? "may not join" : "got no path to",
                            destination.is_null() ? as_text(refusal["gid"]) : as_port(destination),
                            count > 1 ? fmt::format(", {} times", as_count(refusal["count"])) : "",
                            as_text(refusal["reason"]));
    }
    return text.empty() ? text : "\nRefused, the latest first\n" + text;
}

}  // namespace weft::ctl
