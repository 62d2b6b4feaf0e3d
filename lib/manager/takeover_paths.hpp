// The path queries by which a takeover is checked. There are too many pairs and service ids to ask them all,
// so these have every port at either end, the services that sites usually single out, and each of the
// policy's own rules. Pure, and too slow for the loop.
#pragma once

#include "sa/path_rules.hpp"

namespace weft::manager {

struct ForeseenPath {
    sa::PathQuery query;
    std::optional<wire::PathRecord> answer;  // that Weft would give
};

struct ForeseenPaths {
    std::vector<ForeseenPath> paths;
    // An SA tells a port only of those with which it shares a partition.
    fabric::PortList hidden_ports;
};

ForeseenPaths foresee_paths(const sa::View& view);

}  // namespace weft::manager
