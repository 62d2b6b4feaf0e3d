// How a picture colours cables by a measure of their ports.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fabric/fabric.hpp"

namespace weft::topology {

struct Band {
    double from = 0;  // the lowest value in it
    std::string label;
    std::string_view colour;
    double line_width = 1;  // grows with the value, for those who cannot tell the colours apart
};

std::vector<Band> percent_bands();
std::vector<Band> score_bands(std::optional<double> threshold);

struct Shading {
    std::string measure;  // "utilization"
    std::string unit;     // "%", or none for a score
    std::string period;   // that the values are of
    std::vector<Band> bands;
    fabric::PerPort<std::optional<double>> values;

    std::string caption() const;
    std::vector<Band> legend() const;  // the bands, and the look of a cable without a value

    // The higher of the two ends' values.
    std::optional<double> of_cable(const fabric::Fabric& fabric, fabric::PortIndex end) const;
    const Band& band_of(std::optional<double> value) const;
    std::string text_of(std::optional<double> value) const;  // "75%"
    // "leaf01:17 - spine01:1, 4xHDR, 75%"
    std::string describe_cable(const fabric::Fabric& fabric, fabric::PortIndex end) const;
};

}  // namespace weft::topology
