#include "sm/discover/vendor_features.hpp"

#include "fabric/names.hpp"

namespace weft::sm {
namespace {

Problem problem_of(VendorFeature feature) {
    constexpr auto warning = Problem::Severity::warning;
    switch (feature) {
        case VendorFeature::adaptive_routing:
            return {"adaptive_routing_in_use",
                    "switches have adaptive routing on; Weft does not update its tables, so after a change "
                    "they may misroute until the switch is rebooted",
                    warning};
        case VendorFeature::virtual_ports:
            return {"virtual_ports_in_use",
                    "hosts have virtual ports on; Weft gives those no LID, P_Key or path, so their guests "
                    "lose the fabric",
                    warning};
        case VendorFeature::sharp:
            return {"sharp_in_use",
                    "switches have SHARP on; Weft does not feed its manager, so jobs may lose its reductions",
                    warning};
        case VendorFeature::planes: break;
    }
    return {"planes_in_use", "nodes have ports with several planes, which Weft does not support", warning};
}

}  // namespace

std::vector<Problem> vendor_problems(const VendorFeatures& features, const fabric::Fabric& fabric) {
    std::vector<Problem> problems;
    for (const auto& [feature, nodes] : features) {
        std::vector<std::string> labels;
        for (const Guid node : nodes) {
            if (const auto found = fabric.find_node(node)) labels.push_back(node_label(fabric[*found]));
        }
        report(problems, problem_of(feature), labels);
    }
    return problems;
}

}  // namespace weft::sm
