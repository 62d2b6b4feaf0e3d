// What queries judge an image by. Images hold only counts, so new settings apply to the past as well.
#pragma once

#include <memory>
#include <vector>

#include "config/settings.hpp"

namespace weft::history {

using Weights = config::WeightSettings;
using Thresholds = config::ThresholdSettings;

struct Criteria {
    Weights weights;
    Thresholds thresholds;
    std::vector<config::PortGroup> groups;  // besides the built-in ones
};

using CriteriaPtr = std::shared_ptr<const Criteria>;

inline CriteriaPtr criteria_of(const config::Settings& settings) {
    return std::make_shared<const Criteria>(Criteria{settings.weights, settings.thresholds, settings.groups});
}

}  // namespace weft::history
