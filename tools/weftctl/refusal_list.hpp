// The subnet administrator's refusals, as sentences.
#pragma once

#include <string>

#include "api/administration.hpp"
#include "weftctl/format.hpp"

namespace weft::ctl {

// With a blank line and a heading before them, or nothing if there are none.
inline std::string refusal_list(std::span<const api::SaRefusal> refusals) {
    std::string text;
    for (const auto& refusal : refusals) {
        const auto& destination = refusal.destination;
        const std::uint64_t count = refusal.count;
        text += fmt::format(
            "  {}  {} {} {}{}:\n      {}\n", as_time(refusal.last_time), as_port(refusal.port),
            refusal.request == "join" ? "may not join" : "got no path to",
            destination ? as_port(*destination) : as_text(refusal.gid),
            count > 1 ? fmt::format(", {} times", as_count(refusal.count)) : "", as_text(refusal.reason));
    }
    return text.empty() ? text : "\nRefused, the latest first\n" + text;
}

}  // namespace weft::ctl
