// Graphviz's language: a rank for each level, and an edge for each cable.
#include "fabric/names.hpp"
#include "topology/escaping.hpp"
#include "topology/formats.hpp"
#include "topology/levels.hpp"
#include "topology/order.hpp"

namespace weft::topology {
namespace {

using fabric::Fabric;
using fabric::NodeIndex;
using fabric::PortIndex;

// Graphviz expands both backslashes and entities within quotes.
std::string dot_string(std::string_view text) {
    return '"' + escaped(text, {{'"', "\\\""}, {'\\', "\\\\"}, {'&', "&amp;"}}) + '"';
}

std::string dot_legend(const Shading& shading) {
    std::string cells;
    for (const Band& band : shading.legend()) {
        cells += fmt::format(R"(<td bgcolor="{}" width="24"></td><td>{}</td>)", band.colour, band.label);
    }
    return fmt::format("  label=<<table border=\"0\"><tr><td>{}:</td>{}</tr></table>>;\n", shading.caption(),
                       cells);
}

std::string dot_ranks(const Fabric& fabric, const Levels& levels) {
    std::vector<std::string> ranks(levels.highest() + 1);
    for (const NodeIndex index : in_reading_order(fabric)) {
        if (is_built_in(fabric, index)) continue;
        const fabric::Node& node = fabric[index];
        ranks[levels.of(index)] +=
            fmt::format("    \"{}\" [label={}, shape={}];\n", node.guid, dot_string(node_label(node)),
                        node.is_switch() ? "box" : "ellipse");
    }
    std::string text;
    for (std::size_t level = 0; level < ranks.size(); ++level) {
        text += fmt::format("  subgraph level{} {{\n    rank=same;\n{}  }}\n", level, ranks[level]);
    }
    return text;
}

// An edge's tail gets the lower rank.
std::string dot_edge(const Fabric& fabric, const Levels& levels, const Shading& shading, PortIndex cable) {
    PortIndex tail = cable;
    PortIndex head = *fabric[cable].peer;
    if (levels.of(fabric[tail].node) > levels.of(fabric[head].node)) std::swap(tail, head);
    const Band& band = shading.band_of(shading.of_cable(fabric, cable));
    return fmt::format("  \"{}\" -- \"{}\" [color=\"{}\", penwidth={:g}, tooltip={}];\n",
                       fabric.node_of(tail).guid, fabric.node_of(head).guid, band.colour, band.line_width,
                       dot_string(shading.describe_cable(fabric, cable)));
}

}  // namespace

std::string to_dot(const Fabric& fabric, const Shading& shading) {
    const Levels levels{fabric};
    std::string text = "graph fabric {\n  rankdir=LR;\n  ranksep=3;\n  splines=false;\n  labelloc=t;\n";
    text += dot_legend(shading);
    text += dot_ranks(fabric, levels);
    for (const PortIndex cable : every_cable(fabric)) text += dot_edge(fabric, levels, shading, cable);
    return text + "}\n";
}

}  // namespace weft::topology
