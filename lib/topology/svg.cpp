// A picture with no scripts and nothing to fetch. A browser shows each <title> when the pointer rests on it.
#include <algorithm>
#include <cmath>
#include <map>

#include "base/text.hpp"
#include "fabric/cables.hpp"
#include "fabric/names.hpp"
#include "topology/escaping.hpp"
#include "topology/formats.hpp"
#include "topology/layout.hpp"
#include "topology/order.hpp"

namespace weft::topology {
namespace {

using fabric::Fabric;
using fabric::NodeIndex;
using fabric::PortIndex;

std::string xml_text(std::string_view text) {
    return escaped(text, {{'&', "&amp;"}, {'<', "&lt;"}, {'>', "&gt;"}});
}

class Picture {
public:
    Picture(const Fabric& fabric, const Shading& shading)
        : fabric_(fabric),
          shading_(shading),
          levels_(fabric),
          layout_(lay_out(fabric, levels_)),
          cables_(every_cable(fabric)),
          width_(layout_.width) {
        std::ranges::stable_sort(cables_, std::greater{}, [&](PortIndex cable) { return value_of(cable); });
    }

    std::string draw() {
        draw_heading();
        draw_levels();
        draw_highest();
        return fmt::format(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{0}\" height=\"{1}\" viewBox=\"0 0 {0} {1}\" "
            "font-family=\"DejaVu Sans Mono, Menlo, Consolas, monospace\" font-size=\"13\" "
            "fill=\"#1c2733\">\n"
            "<rect width=\"{0}\" height=\"{1}\" fill=\"white\"/>\n"
            "<g transform=\"translate({2} {2})\">\n{3}</g>\n</svg>\n",
            width_ + (2 * margin), bottom_ + (2 * margin), margin, body_);
    }

private:
    static constexpr int margin = 20;
    static constexpr int line_height = 22;
    static constexpr int baseline = 15;  // below the top of a line or a box

    std::optional<double> value_of(PortIndex cable) const { return shading_.of_cable(fabric_, cable); }
    const LevelColumn& column_of(NodeIndex node) const { return layout_.columns[levels_.of(node) - 1]; }

    // Returns where the text ends.
    int draw_text(int left, int top, std::string_view text, std::string_view style = "") {
        body_ +=
            fmt::format("<text x=\"{}\" y=\"{}\"{}>{}</text>\n", left, top + baseline, style, xml_text(text));
        const int right = left + (letter_width * static_cast<int>(text.size()));
        width_ = std::max(width_, right);
        return right;
    }

    int draw_key(int left, const Band& band, std::string_view text) {
        constexpr int length = 24;
        body_ += fmt::format("<path d=\"M{} {}h{}\" stroke=\"{}\" stroke-width=\"{:g}\"/>\n", left,
                             bottom_ + (box_height / 2), length, band.colour, 2 * band.line_width);
        return draw_text(left + length + box_padding, bottom_, text);
    }

    void draw_line_of_text(std::string_view text, std::string_view style = "") {
        draw_text(0, bottom_, text, style);
        bottom_ += line_height;
    }

    void draw_heading() {
        draw_line_of_text(shading_.caption(), R"( font-weight="bold")");
        draw_line_of_text(fmt::format(
            "{}, {}. A square is a host's cable. A line is the highest of its cables.",
            counted(fabric_.switches().size(), "switch", "switches"), counted(cables_.size(), "cable")));
        int left = 0;
        for (const Band& band : shading_.legend()) left = draw_key(left, band, band.label) + margin;
        bottom_ += 2 * line_height;
    }

    void draw_levels() {
        for (std::size_t index = 0; index < layout_.columns.size(); ++index) {
            draw_text(layout_.columns[index].left, bottom_, fmt::format("Level {}", index + 1),
                      R"( fill="#66717c")");
        }
        bottom_ += line_height;
        body_ += fmt::format("<g transform=\"translate(0 {})\">\n", bottom_);
        draw_bundles();
        for (const LevelColumn& column : layout_.columns) {
            for (const NodeIndex node : column.switches) draw_switch(node);
        }
        body_ += "</g>\n";
        bottom_ += layout_.height;
    }

    // The cables between two switches are one line. The highest are drawn last, so that nothing hides them.
    void draw_bundles() {
        std::map<std::pair<NodeIndex, NodeIndex>, std::size_t> places;
        std::vector<std::vector<PortIndex>> bundles;
        for (const PortIndex cable : cables_) {
            if (!joins_switches(fabric_, cable)) continue;
            const auto [place, is_new] = places.emplace(
                std::pair{fabric_[cable].node, fabric_[*fabric_[cable].peer].node}, bundles.size());
            if (is_new) bundles.emplace_back();
            bundles[place->second].push_back(cable);
        }
        std::ranges::reverse(bundles);
        for (const std::vector<PortIndex>& bundle : bundles) {
            const Band& band = shading_.band_of(value_of(bundle.front()));
            std::string title;
            for (const PortIndex cable : bundle)
                title += xml_text(shading_.describe_cable(fabric_, cable)) + '\n';
            body_ += fmt::format(
                "<path d=\"{}\" fill=\"none\" stroke=\"{}\" stroke-width=\"{:g}\"><title>{}</title></path>\n",
                path_of(bundle.front()), band.colour, band.line_width, trim(title));
        }
    }

    // Straight between levels, and an arc within one, which bulges the more the further it goes.
    std::string path_of(PortIndex cable) const {
        NodeIndex lower = fabric_[cable].node;
        NodeIndex upper = fabric_[*fabric_[cable].peer].node;
        if (levels_.of(lower) > levels_.of(upper)) std::swap(lower, upper);
        const int left = column_of(lower).right;
        const int from = layout_.boxes[lower].middle();
        const int to = layout_.boxes[upper].middle();
        if (lower == upper) return fmt::format("M{} {}c20 -8 20 20 0 12", left, from - 6);
        if (levels_.of(lower) != levels_.of(upper)) {
            return fmt::format("M{} {}L{} {}", left, from, column_of(upper).left, to);
        }
        const int bulge = left + margin + (column_of(lower).gap * std::abs(to - from) / layout_.height);
        return fmt::format("M{0} {1}C{2} {1} {2} {3} {0} {3}", left, from, bulge, to);
    }

    void draw_switch(NodeIndex node) {
        const LevelColumn& column = column_of(node);
        const Box& box = layout_.boxes[node];
        body_ += fmt::format(
            "<g><title>{}, {}, LID {}</title>\n"
            "<rect x=\"{}\" y=\"{}\" width=\"{}\" height=\"{}\" rx=\"3\" fill=\"#f6f8fa\" "
            "stroke=\"#8794a1\"/>\n",
            xml_text(node_label(fabric_[node])), fabric_[node].guid, fabric_.lid_of(fabric_[node].first_port),
            column.left, box.top, column.right - column.left, box_height);
        draw_text(column.left + box_padding, box.top, box.label);
        constexpr int side = host_pitch - 2;
        int left = column.first_host;
        for (const PortIndex port : levels_.host_ports(node)) {
            body_ += fmt::format(
                "<rect x=\"{0}\" y=\"{1}\" width=\"{2}\" height=\"{2}\" "
                "fill=\"{3}\"><title>{4}</title></rect>\n",
                left, box.middle() - (side / 2), side, shading_.band_of(value_of(port)).colour,
                xml_text(shading_.describe_cable(fabric_, port)));
            left += host_pitch;
        }
        body_ += "</g>\n";
    }

    // Named in full, since a picture on paper or in a ticket has nothing to point at.
    void draw_highest() {
        constexpr std::size_t most_named = 5;
        if (cables_.empty() || !(value_of(cables_.front()) > 0)) return;
        bottom_ += line_height;
        draw_line_of_text("Highest " + shading_.measure, R"( font-weight="bold")");
        for (const PortIndex cable : std::span{cables_}.first(std::min(cables_.size(), most_named))) {
            if (!(value_of(cable) > 0)) break;
            draw_key(0, shading_.band_of(value_of(cable)), shading_.describe_cable(fabric_, cable));
            bottom_ += line_height;
        }
    }

    const Fabric& fabric_;
    const Shading& shading_;
    Levels levels_;
    Layout layout_;
    std::vector<PortIndex> cables_;  // the highest first
    std::string body_;
    int width_;
    int bottom_ = 0;  // of what is drawn so far
};

}  // namespace

std::string to_svg(const Fabric& fabric, const Shading& shading) {
    return Picture{fabric, shading}.draw();
}

}  // namespace weft::topology
