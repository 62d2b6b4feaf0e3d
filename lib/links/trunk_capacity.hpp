// What the cables between switches can carry when all is well: for each switch, towards the hosts and away
// from them. Immutable.
#pragma once

#include <cstdint>
#include <map>

#include "fabric/fabric.hpp"

namespace weft::links {

class TrunkCapacity {
public:
    enum class Direction : std::uint8_t { down, across, up };

    explicit TrunkCapacity(const fabric::Fabric& fabric);

    Direction direction(Guid from, Guid to) const;  // across, if either is unknown
    BitRate of(Guid node, Direction direction) const;
    std::size_t trunk_count() const { return trunk_count_; }

private:
    std::map<Guid, unsigned> levels_;
    std::map<std::pair<Guid, Direction>, BitRate> capacities_;
    std::size_t trunk_count_ = 0;
};

}  // namespace weft::links
