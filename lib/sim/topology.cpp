#include "sim/topology.hpp"

#include <algorithm>
#include <bitset>
#include <stdexcept>

#include "base/text.hpp"

namespace weft::sim {
namespace {

NodeSpec& add_node(Topology& topology, wire::NodeType type, std::string name, unsigned ports,
                   const Model& model) {
    if (ports == 0 || ports > most_ports) {
        throw std::invalid_argument{fmt::format("{} cannot have {} ports", in_quotes(name), ports)};
    }
    NodeSpec& node = topology.nodes.emplace_back(
        NodeSpec{.id = name, .description = std::move(name), .type = type, .model = model});
    node.ports.resize(ports + 1);
    const std::uint64_t first_guid = node.is_switch() ? 0x0002'c902'0000'0000 : 0x0002'c903'0000'0000;
    return node.set_guid(Guid{first_guid + (16 * topology.nodes.size())});
}

NodeIndex index_of_node(const Topology& topology, std::string_view name) {
    if (const auto found = topology.find(name)) return *found;
    throw std::invalid_argument{fmt::format("no node is named {}", in_quotes(name))};
}

CableEnd free_end(const Topology& topology, const PortName& name, std::optional<CableEnd> other_end) {
    const NodeIndex node = index_of_node(topology, name.node);
    std::bitset<most_ports + 1> taken;
    const auto take = [&](CableEnd end) {
        if (end.node == node) taken.set(end.port.value());
    };
    if (other_end) take(*other_end);
    for (const Cable& cable : topology.cables) {
        take(cable.one);
        take(cable.other);
    }
    for (unsigned port = 1; port <= topology.nodes[node].port_count(); ++port) {
        if (!taken[port] && name.port.value_or(port) == port) return {node, PortNumber{port}};
    }
    throw std::invalid_argument{fmt::format("{} has no such free port", in_quotes(name.node))};
}

}  // namespace

std::string_view NodeSpec::host_name() const {
    return std::string_view{description}.substr(0, description.find(' '));
}

NodeSpec& NodeSpec::set_guid(Guid node_guid) {
    guid = system_guid = node_guid;
    for (std::size_t number = 0; number < ports.size(); ++number) {
        ports[number].guid = is_switch() ? guid : Guid{guid.value() + number};
    }
    return *this;
}

NodeSpec& Topology::add_host(std::string name, unsigned ports, const Model& model) {
    return add_node(*this, wire::NodeType::host, std::move(name), ports, model);
}

NodeSpec& Topology::add_switch(std::string name, unsigned ports, const Model& model) {
    return add_node(*this, wire::NodeType::switch_node, std::move(name), ports, model);
}

NodeSpec& Topology::add_router(std::string name, unsigned ports, const Model& model) {
    return add_node(*this, wire::NodeType::router, std::move(name), ports, model);
}

void Topology::connect(const PortName& one, const PortName& other, wire::LinkRate rate) {
    const CableEnd first = free_end(*this, one, std::nullopt);
    cables.push_back({first, free_end(*this, other, first), rate});
}

std::optional<NodeIndex> Topology::find(std::string_view name) const {
    auto found = std::ranges::find(nodes, name, &NodeSpec::id);
    if (found == nodes.end()) found = std::ranges::find(nodes, name, &NodeSpec::description);
    if (found == nodes.end()) found = std::ranges::find(nodes, name, &NodeSpec::host_name);
    if (found == nodes.end()) return std::nullopt;
    return NodeIndex{found - nodes.begin()};
}

NodeSpec& Topology::node(std::string_view name) {
    return nodes[index_of_node(*this, name)];
}

wire::LinkRate best_of(wire::LinkRate one, wire::LinkRate other) {
    return {std::max(one.speed, other.speed), std::max(one.lanes, other.lanes)};
}

}  // namespace weft::sim
