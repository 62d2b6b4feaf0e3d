// OpenSM's partitions.conf as a policy that gives every port the keys that OpenSM would give it.
#pragma once

#include <string_view>

#include "base/result.hpp"
#include "config/policy_builder.hpp"

namespace weft::config {

// Goes by marks that a slip or two leaves standing, so that a broken file gets its own format's message.
bool is_opensm_format(std::string_view text);

// OpenSM's names are any text.
std::string as_partition_name(std::string_view written);

Result<> read_opensm_policy(std::string_view text, std::string_view file_name, PolicyBuilder& builder);

// For each key that is defined with several SLs, the one that OpenSM gives its paths. A definition without
// one has 0.
Result<std::map<PKey, std::uint8_t>> last_of_differing_levels(std::string_view text);

}  // namespace weft::config
