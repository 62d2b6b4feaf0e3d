// The nodes and cables of a topology file, as hardware to simulate.
#include <map>

#include "sim/topology.hpp"
#include "topology/listing.hpp"

namespace weft::sim {
namespace {

constexpr wire::LinkRate unstated_rate{wire::Speed::sdr, 4};  // as in ibsim

NodeSpec spec_of(const topology::ListedNode& node) {
    NodeSpec spec{
        .id = node.id,
        .description = node.description,
        .type = node.type,
        .guid = node.guid,
        .system_guid = node.system_guid,
        .model = {
            .vendor_id = node.vendor_id, .device_id = node.device_id, .enhanced_port0 = node.enhanced_port0}};
    for (const fabric::Port& port : node.ports) spec.ports.push_back({port.guid, port.lid, port.lmc});
    return spec;
}

// A file gives the rates that links ran at. A device can do what any of its model is seen to do.
void add_supported_rates(Topology& hardware) {
    const auto model_of = [&](NodeIndex index) {
        const NodeSpec& node = hardware.nodes[index];
        return std::tuple{node.type, node.model.device_id, node.model.device_id == 0 ? index : NodeIndex{}};
    };
    std::map<decltype(model_of({})), wire::LinkRate> best;
    for (const Cable& cable : hardware.cables) {
        for (const CableEnd end : {cable.one, cable.other})
            best[model_of(end.node)] = best_of(best[model_of(end.node)], cable.rate);
    }
    for (const NodeIndex node : hardware.nodes.indices())
        hardware.nodes[node].model.supported_rate = best[model_of(node)];
}

Topology topology_of(const topology::Listing& listing) {
    const auto end_of = [](topology::ListedEnd end) { return CableEnd{NodeIndex{end.node}, end.port}; };
    Topology hardware;
    for (const topology::ListedNode& node : listing.nodes) hardware.nodes.push_back(spec_of(node));
    for (const auto& [one, other, rate] : listing.cables) {
        hardware.cables.push_back({end_of(one), end_of(other), rate.value_or(unstated_rate)});
    }
    add_supported_rates(hardware);
    return hardware;
}

}  // namespace

Result<Topology> parse_topology(std::string_view text, std::string_view file_name) {
    return topology::parse_listing(text, file_name).map(topology_of);
}

Result<Topology> read_topology(const std::filesystem::path& path) {
    return topology::read_listing(path).map(topology_of);
}

}  // namespace weft::sim
