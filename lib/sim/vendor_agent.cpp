#include "sim/vendor_agent.hpp"

#include "wire/vendor.hpp"

namespace weft::sim {
namespace {

wire::VendorCapabilities capabilities_of(const Model& model) {
    using enum wire::VendorCapability;
    wire::VendorCapabilities capabilities;
    for (const auto& [quirk, capability] : {std::pair{Quirk::adaptive_routing, adaptive_routing},
                                            {Quirk::virtual_ports, virtualization},
                                            {Quirk::sharp, aggregation_node},
                                            {Quirk::sharp, extended_port_info},
                                            {Quirk::planes, plane_filter}}) {
        if (model.has(quirk)) capabilities.add(capability);
    }
    return capabilities;
}

}  // namespace

wire::Status run_vendor_agent(const Hardware& hardware, PortIndex arrival, const wire::Header& header,
                              wire::Mad& mad) {
    using enum wire::AttributeId;
    const Node& node = hardware.node_of(arrival);
    const Model& model = node.model;
    if (model.vendor_id != wire::MellanoxPortInfo::vendor || header.method != wire::Method::get)
        return wire::Status::unsupported_attribute;
    if (header.attribute == general_info && header.modifier == wire::VendorCapabilities::modifier) {
        mad.set_payload(capabilities_of(model));
    } else if (header.attribute == adaptive_routing_info && model.has(Quirk::adaptive_routing)) {
        mad.set_payload(wire::AdaptiveRoutingInfo{.is_on = true});
    } else if (header.attribute == virtualization_info && model.has(Quirk::virtual_ports)) {
        mad.set_payload(wire::VirtualizationInfo{.highest_index = 4, .is_on = true});
    } else if (header.attribute == hierarchy_info && model.has(Quirk::planes)) {
        mad.set_payload(wire::HierarchyInfo{node.is_switch() ? wire::HierarchyInfo::switch_with_planes
                                                             : wire::HierarchyInfo::adapter_with_planes});
    } else {
        return wire::Status::unsupported_attribute;
    }
    return wire::Status::ok;
}

}  // namespace weft::sim
