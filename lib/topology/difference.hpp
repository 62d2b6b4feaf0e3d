// What has changed between two pictures of a fabric, told as the people who handle the cables would tell it.
// Nodes are known by their GUIDs, so new names and LIDs are no change.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "fabric/fabric.hpp"

namespace weft::topology {

enum class Change : std::uint8_t {
    missing,
    degraded,  // a cable that runs at a lower rate
    moved,     // a cable that has another end, or other ports between the same nodes
    replaced,  // a node with a new GUID, cabled as one that is gone was
    added,
    upgraded,
};

std::string_view to_string(Change change);  // permanent; `added` is "new"

// Each index is of its own fabric. A cable is given by one end, which is the one that stayed if it moved.
template <class Index>
struct Changed {
    Change change{};
    std::optional<Index> before;
    std::optional<Index> after;
};

// In the order of `Change`, and then in reading order. The cables of a replaced node have not changed.
struct Difference {
    std::vector<Changed<fabric::NodeIndex>> nodes;
    std::vector<Changed<fabric::PortIndex>> cables;
};

Difference compare(const fabric::Fabric& before, const fabric::Fabric& after);

}  // namespace weft::topology
