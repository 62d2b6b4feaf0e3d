// What weft-sim prints. Scripts wait for its lines, so none stays in a buffer.
#pragma once

#include <cstdio>
#include <string_view>
#include <tuple>

#include "base/text.hpp"

namespace weft::weft_sim {

inline void say(std::string_view lines) {
    std::ignore = std::fwrite(lines.data(), 1, lines.size(), stdout);
    std::ignore = std::fflush(stdout);
}

inline void say_refused(std::string_view cause) {
    say("refused: " + printable(cause) + '\n');
}

}  // namespace weft::weft_sim
