// Writes a policy as partitions.yaml, for people and for the store.
#pragma once

#include <string>

#include "config/policy.hpp"
#include "config/policy_file.hpp"

namespace weft::config {

// Members are sorted and written once, host names are folded into lists, and defaults are left out. If the
// policy passes `validate`, parse_policy reads the text as one that means the same and gives the same text.
std::string to_yaml(const Policy& policy);
std::string to_yaml_item(const Partition& partition);  // as an item of that list

}  // namespace weft::config
