// The subnet administrator's refusals, which several replies carry.
#pragma once

#include <span>

#include "admin/json.hpp"
#include "sa/refusals.hpp"

namespace weft::admin {

// A port that is not on the fabric has only its GUID for a name.
Json describe_end_port(const fabric::Fabric& fabric, Guid guid);

Json describe_refusals(const fabric::Fabric& fabric, std::span<const sa::Refusal> refusals);

}  // namespace weft::admin
