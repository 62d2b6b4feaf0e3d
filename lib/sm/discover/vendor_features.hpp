// Features of NVIDIA's subnet manager that a fabric may be using, and that Weft does not keep up.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "base/problem.hpp"
#include "fabric/fabric.hpp"

namespace weft::sm {

enum class VendorFeature : std::uint8_t { adaptive_routing, virtual_ports, sharp, planes };

using VendorFeatures = std::map<VendorFeature, std::set<Guid>>;  // the nodes that use each

// As it came, for those who know the layouts better.
struct VendorAnswer {
    Guid node;
    std::uint16_t device_id = 0;
    wire::Mad mad;
};

// All are warnings.
std::vector<Problem> vendor_problems(const VendorFeatures& features, const fabric::Fabric& fabric);

}  // namespace weft::sm
