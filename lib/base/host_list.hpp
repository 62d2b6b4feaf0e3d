// Lists of host names as Slurm writes them: "login,gpu[001-064,100],rack[1-4]n[1-8]".
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"

namespace weft {

constexpr std::size_t longest_host_name = 64;

// The parts between those commas that are outside brackets, trimmed.
std::vector<std::string_view> split_host_list(std::string_view list);

// The names in the order written. Numbers are padded with zeros to the width of their range's start.
// More than `most_names` is ErrorCode::limit_exceeded, and is found before they are made.
Result<std::vector<std::string>> expand_host_list(std::string_view list, std::size_t most_names);

}  // namespace weft
