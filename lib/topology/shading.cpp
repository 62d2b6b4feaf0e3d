#include "topology/shading.hpp"

#include <algorithm>
#include <limits>

#include "fabric/names.hpp"

namespace weft::topology {
namespace {

constexpr std::string_view quiet_colour = "#a9c6e0";
constexpr std::string_view mild_colour = "#3b86c4";
constexpr std::string_view warm_colour = "#e8b923";
constexpr std::string_view hot_colour = "#ee7518";
constexpr std::string_view worst_colour = "#c4122f";

const Band& band_without_value() {
    static const Band band{0, "no reading", "#7d7d7d", 1};
    return band;
}

}  // namespace

std::vector<Band> percent_bands() {
    return {{0, "under 25%", quiet_colour, 1},
            {25, "from 25%", mild_colour, 1.5},
            {50, "from 50%", warm_colour, 2},
            {75, "from 75%", hot_colour, 2.5},
            {90, "from 90%", worst_colour, 3}};
}

std::vector<Band> score_bands(std::optional<double> threshold) {
    std::vector<Band> bands{{0, "0", quiet_colour, 1},
                            {std::numeric_limits<double>::min(), "above 0", warm_colour, 2}};
    if (threshold) {
        bands.push_back({*threshold, fmt::format("from {:g}, the threshold", *threshold), worst_colour, 3});
    }
    return bands;
}

std::string Shading::caption() const {
    return fmt::format("Cables by {}, {}", measure, period);
}

std::vector<Band> Shading::legend() const {
    std::vector<Band> all = bands;
    all.push_back(band_without_value());
    return all;
}

std::optional<double> Shading::of_cable(const fabric::Fabric& fabric, fabric::PortIndex end) const {
    return std::max(values[end], values[*fabric[end].peer]);
}

const Band& Shading::band_of(std::optional<double> value) const {
    const Band* found = &band_without_value();
    for (const Band& band : bands) {
        if (value >= band.from) found = &band;
    }
    return *found;
}

std::string Shading::text_of(std::optional<double> value) const {
    if (!value) return band_without_value().label;
    return *value < 100 ? fmt::format("{:.3g}{}", *value, unit) : fmt::format("{:.0f}{}", *value, unit);
}

std::string Shading::describe_cable(const fabric::Fabric& fabric, fabric::PortIndex end) const {
    return fmt::format("{} - {}, {}, {}", port_label(fabric, end), port_label(fabric, *fabric[end].peer),
                       to_string(fabric[end].rate), text_of(of_cable(fabric, end)));
}

}  // namespace weft::topology
