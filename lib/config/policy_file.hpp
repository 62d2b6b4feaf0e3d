// Reads partitions.yaml. Any error refuses the whole file, as "FILE:LINE:COLUMN: cause".
#pragma once

#include <cstddef>
#include <filesystem>
#include <string_view>

#include "base/result.hpp"
#include "config/policy.hpp"

namespace weft::config {

constexpr std::size_t most_policy_members = 1'000'000;  // over all partitions, with host lists written out

Result<Policy> load_policy(const std::filesystem::path& file);
Result<Policy> parse_policy(std::string_view text, std::string_view file_name);

}  // namespace weft::config
