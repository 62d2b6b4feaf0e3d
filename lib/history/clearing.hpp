// Which user counters to set back to zero.
#pragma once

#include <optional>
#include <string>

#include "history/counter.hpp"

namespace weft::history {

struct Clearing {
    std::optional<std::string>
        port;  // as people name it; a switch stands for all its ports. Nothing: every port
    std::optional<std::string> virtual_fabric;  // whose user counters; nothing: those of the ports themselves
    CounterSet counters = CounterSet::all();    // each with its parts
};

}  // namespace weft::history
