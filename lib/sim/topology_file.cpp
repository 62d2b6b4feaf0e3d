// The nodes and cables of a topology file, as hardware to simulate.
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

Topology topology_of(const topology::Listing& listing) {
    const auto end_of = [](topology::ListedEnd end) { return CableEnd{NodeIndex{end.node}, end.port}; };
    Topology hardware;
    for (const topology::ListedNode& node : listing.nodes) hardware.nodes.push_back(spec_of(node));
    for (const auto& [one, other, rate] : listing.cables) {
        hardware.cables.push_back({end_of(one), end_of(other), rate.value_or(unstated_rate)});
    }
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
