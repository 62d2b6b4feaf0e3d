// Turns the lanes' shares of a link into the entries of an arbitration table.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "wire/lanes.hpp"

namespace weft::partition {

// By lane. Only the proportions count, and 0 marks a lane that carries nothing.
using LaneShares = std::array<std::uint16_t, wire::most_data_lanes>;

LaneShares even_shares(std::size_t lanes);

// The shortest round that comes closest to the shares. Every lane that has one sends at least a packet of
// the largest MTU in it. `capacity` counts entries: one for each such lane at least, and a block at most.
wire::VlArbBlock arbitrate(const LaneShares& shares, std::size_t capacity);

// How far that round leaves the worst-served lane below its share, as a fraction of the link.
double shortfall(const LaneShares& shares, std::size_t capacity);

}  // namespace weft::partition
