// What fabric-client does. Each prints one line of numbers.
#pragma once

#include <filesystem>

#include "base/clock.hpp"
#include "base/ids.hpp"

namespace weft::compare {

// Reads every switch's table, and prints: the host-to-host routes that are missing, 1 if the others hold a
// credit loop and else 0, their permutation bandwidth, and that of the jobs' rings and all-to-alls. The first
// file is what ibnetdiscover printed. The second has a line of port GUIDs for each rail of each job.
void judge_routes(const std::filesystem::path& topology_file, const std::filesystem::path& rails_file);

// Asks for paths between random LIDs up to `top`, and prints: the paths granted in a second, and the seconds
// that the slowest answer took.
void ask_for_paths(Lid top, Duration duration);

}  // namespace weft::compare
