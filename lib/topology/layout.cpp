#include "topology/layout.hpp"

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "fabric/cables.hpp"
#include "fabric/names.hpp"
#include "topology/escaping.hpp"
#include "topology/order.hpp"

namespace weft::topology {
namespace {

using fabric::Fabric;
using fabric::NodeIndex;

constexpr int row_pitch = 26;

// Switches that still have a factory's name are told apart by their LIDs.
fabric::PerNode<Box> labelled_boxes(const Fabric& fabric) {
    constexpr std::size_t longest_label = 40;
    fabric::PerNode<Box> boxes(fabric.nodes().size());
    std::map<std::string, unsigned> counts;
    for (const NodeIndex node : fabric.switches()) {
        boxes[node].label = cut_to(printable(node_label(fabric[node])), longest_label);
        ++counts[boxes[node].label];
    }
    for (const NodeIndex node : fabric.switches()) {
        std::string& label = boxes[node].label;
        if (counts.at(label) > 1) label += fmt::format(" (LID {})", fabric.lid_of(fabric[node].first_port));
    }
    return boxes;
}

// By name, but with the switches of a pod together, and the pods in one order at every level.
std::vector<NodeIndex> in_drawing_order(const Fabric& fabric, const Levels& levels) {
    std::vector<NodeIndex> order = in_reading_order(fabric);
    order.resize(fabric.switches().size());
    NodeSets pods{fabric};
    levels.join_up_to(2, pods);
    std::ranges::stable_sort(order, {}, [&](NodeIndex node) { return levels.of(node); });
    std::map<NodeIndex, std::size_t> places;
    for (const NodeIndex node : order) places.emplace(pods.set_of(node), places.size());
    std::ranges::stable_sort(order, {}, [&](NodeIndex node) { return places.at(pods.set_of(node)); });
    return order;
}

bool has_cables_within(const Fabric& fabric, const Levels& levels, const LevelColumn& column) {
    for (const NodeIndex node : column.switches) {
        for (const fabric::PortIndex port : fabric.ports_of(node)) {
            if (!joins_switches(fabric, port)) continue;
            if (levels.of(fabric[*fabric[port].peer].node) == levels.of(node)) return true;
        }
    }
    return false;
}

void place_column(const Levels& levels, LevelColumn& column, Layout& layout) {
    const int count = static_cast<int>(column.switches.size());
    std::size_t letters = 0;
    std::size_t hosts = 0;
    for (int row = 0; row < count; ++row) {
        const NodeIndex node = column.switches[row];
        layout.boxes[node].top = (layout.height * (2 * row + 1) / (2 * count)) - (box_height / 2);
        letters = std::max(letters, layout.boxes[node].label.size());
        hosts = std::max(hosts, levels.host_ports(node).size());
    }
    column.left = layout.width;
    column.first_host = column.left + (2 * box_padding) + (letter_width * static_cast<int>(letters));
    column.right =
        column.first_host + (hosts == 0 ? 0 : (host_pitch * static_cast<int>(hosts)) + box_padding);
    layout.width = column.right + column.gap;
}

}  // namespace

Layout lay_out(const Fabric& fabric, const Levels& levels) {
    Layout layout{.columns = std::vector<LevelColumn>(levels.highest()), .boxes = labelled_boxes(fabric)};
    for (const NodeIndex node : in_drawing_order(fabric, levels)) {
        std::vector<NodeIndex>& switches = layout.columns[levels.of(node) - 1].switches;
        switches.push_back(node);
        layout.height = std::max(layout.height, row_pitch * static_cast<int>(switches.size()));
    }
    for (LevelColumn& column : layout.columns) {
        // Steep lines run into one another, so a tall picture gets wider gaps.
        const bool has_cables =
            &column != &layout.columns.back() || has_cables_within(fabric, levels, column);
        column.gap = has_cables ? std::clamp(layout.height * 2 / 3, 240, 2400) : 0;
        place_column(levels, column, layout);
    }
    return layout;
}

}  // namespace weft::topology
