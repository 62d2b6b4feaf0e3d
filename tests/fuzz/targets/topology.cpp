// A topology file, and the simulated fabric that is built from it.
#include <set>

#include "base/text.hpp"
#include "base/virtual_loop.hpp"
#include "fuzz/target.hpp"
#include "sim/audit.hpp"
#include "topology/port_list.hpp"

namespace weft::fuzz {
namespace {

void try_port_list(std::string_view text) {
    const auto as_listing = [](topology::PortList list) {
        return to_listing(std::move(list), fabric::Fabric{});
    };
    const Result<fabric::Fabric> made =
        topology::parse_port_list(text, "ports").and_then(as_listing).and_then(topology::to_fabric);
    if (!made)
        require(made.error().message.starts_with("ports:"), "a refusal gives the place",
                made.error().message);
}

void try_topology(std::string_view text) {
    try_port_list(text);
    Result<sim::Topology> topology = sim::parse_topology(text, "fabric");
    if (!topology) {
        const std::string& message = topology.error().message;
        require(message.starts_with("fabric:"), "a refusal gives the place", message);
        require(printable(message) == message, "a refusal is safe to print", printable(message));
        return;
    }
    std::set<sim::CableEnd> taken;
    for (const sim::Cable& cable : topology->cables) {
        for (const sim::CableEnd end : {cable.one, cable.other}) {
            const unsigned port = end.port.value();
            require(port >= 1 && port <= topology->nodes.at(end.node.value()).port_count(),
                    "a cable ends in a port");
            require(taken.insert(end).second, "a port has one cable");
        }
    }
    VirtualLoop loop;
    sim::Network network{loop, *std::move(topology)};
    require(network.attach()->claim_subnet_manager().has_value(), "a manager can start on the first node");
    loop.run_for(1ms);
    std::ignore = sim::audit(network);
}

}  // namespace

Target topology_target() {
    return {"topology", [] { return try_topology; }};
}

}  // namespace weft::fuzz
