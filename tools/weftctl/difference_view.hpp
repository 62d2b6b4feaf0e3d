// What `topology diff` shows people.
#pragma once

#include <string>

#include "api/topology.hpp"

namespace weft::ctl {

std::string show_difference(const api::TopologyDifference& reply);

}  // namespace weft::ctl
