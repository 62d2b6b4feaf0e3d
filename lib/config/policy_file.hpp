// Reads a policy, as YAML or as OpenSM's partitions.conf: the content tells which.
// Any error refuses the whole policy, as "FILE:LINE:COLUMN: cause".
#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include "base/result.hpp"
#include "config/policy.hpp"
#include "config/sources.hpp"
#include "config/values.hpp"

namespace weft::config {

// The policy file and then its drop-ins. Nothing if there is neither.
Result<std::optional<Policy>> load_policy(const Sources& sources);

// One file alone.
Result<Policy> load_policy(const std::filesystem::path& file);
Result<Policy> parse_policy(std::string_view text, std::string_view file_name);

// Holds a policy that was put together in memory to the rules for files: valid and unique names and keys,
// bandwidths that add up to at most 100%, and the limits of size.
Result<> validate(const Policy& policy);

}  // namespace weft::config
