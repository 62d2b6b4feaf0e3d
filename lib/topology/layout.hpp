// Where the switches go in a picture, in pixels: a column for each level, so that names can be read across.
// A switch is a box with its name, and then a small square for each of its hosts.
#pragma once

#include <string>
#include <vector>

#include "fabric/fabric.hpp"
#include "topology/levels.hpp"

namespace weft::topology {

constexpr int letter_width = 8;  // no less than that of the picture's fixed-width font
constexpr int box_height = 20;
constexpr int box_padding = 6;
constexpr int host_pitch = 12;

struct Box {
    std::string label;
    int top = 0;

    int middle() const { return top + (box_height / 2); }
};

struct LevelColumn {
    std::vector<fabric::NodeIndex> switches;  // from the top
    int left = 0;
    int first_host = 0;
    int right = 0;
    int gap = 0;  // for the cables on its right
};

struct Layout {
    std::vector<LevelColumn> columns;  // from level 1
    fabric::PerNode<Box> boxes;
    int width = 0;
    int height = 0;
};

Layout lay_out(const fabric::Fabric& fabric, const Levels& levels);

}  // namespace weft::topology
