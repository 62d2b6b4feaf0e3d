// What the parameters of /v1/topology may be, for the route and for weftctl.
#pragma once

#include <string_view>
#include <vector>

#include "history/measures.hpp"

namespace weft::admin {

inline std::vector<std::string_view> topology_formats() {
    return {"ibnetdiscover", "slurm", "dot", "svg"};
}

// Those with a scale to colour by: utilization, and the scores that have a threshold.
inline std::vector<std::string_view> drawable_measures() {
    std::vector<std::string_view> names{to_string(history::Measure::utilization)};
    for (const history::MeasureInfo& info : history::all_measures) {
        if (info.threshold != nullptr) names.push_back(info.name);
    }
    return names;
}

}  // namespace weft::admin
