// The subnet administrator's refusals, which several replies carry.
#pragma once

#include <span>

#include "api/administration.hpp"
#include "fabric/fabric.hpp"
#include "sa/refusals.hpp"

namespace weft::admin {

std::vector<api::SaRefusal> describe_refusals(const fabric::Fabric& fabric,
                                              std::span<const sa::Refusal> refusals);

}  // namespace weft::admin
