// A partition with its service level, which is how the performance side sees a tenant.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/ids.hpp"

namespace weft::fabric {

struct VirtualFabric {
    std::string name;
    PKey pkey;  // the base
    std::uint8_t service_level = 0;
    std::optional<unsigned> bandwidth_percent;

    bool operator==(const VirtualFabric&) const = default;
};

using VirtualFabrics = std::vector<VirtualFabric>;

}  // namespace weft::fabric
