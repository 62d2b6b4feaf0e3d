// Finding a partition in a policy.
#pragma once

#include <string_view>

#include "base/result.hpp"
#include "config/policy.hpp"

namespace weft::config {

const Partition* partition_with_key(const Policy& policy, PKey key);  // null if there is none

// As people name one: by its name in any letter case, or else by its key.
Result<const Partition*> partition_called(const Policy& policy, std::string_view text);

}  // namespace weft::config
