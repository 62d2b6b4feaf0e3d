// One port over time. Of each stored image it reads only the block that the port is in.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "archive/timeline.hpp"

namespace weft::archive {

struct Point {
    history::Sweeps sweeps;
    WallTime start;
    WallTime end;
    history::Reading reading;  // not_polled if the port was not in the fabric
    wire::LinkRate rate;
    std::vector<std::uint64_t> deltas;  // in the order of the counters asked for
};

struct Series {
    std::shared_ptr<const fabric::Fabric> fabric;  // the latest in which the name means a port
    fabric::PortIndex port;
    std::vector<Point> points;  // one for each sound image of the plan
    std::size_t damaged = 0;
};

// The name is as resolve_port takes it. From there the port is followed by its node's GUID and its number.
// Blocks.
Result<Series> read_series(const Plan& plan, std::string_view port_name,
                           const std::vector<history::Counter>& counters);

}  // namespace weft::archive
