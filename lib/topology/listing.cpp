#include "topology/listing.hpp"

#include <map>

#include "base/text.hpp"
#include "fabric/builder.hpp"

namespace weft::topology {

Result<fabric::Fabric> to_fabric(const Listing& listing) {
    fabric::FabricBuilder builder;
    std::map<Guid, std::size_t> first_lines;
    for (const ListedNode& node : listing.nodes) {
        if (const auto [first, is_new] = first_lines.emplace(node.guid, node.line_number); !is_new) {
            return fail(ErrorCode::invalid_argument, "{}:{}: {} has the GUID {}, as the node at line {} has",
                        listing.file_name, node.line_number, in_quotes(node.id), node.guid, first->second);
        }
        builder.add_node(static_cast<const fabric::Node&>(node));
        if (node.is_switch()) builder.port({node.guid, PortNumber{0}}) = node.ports[0];
    }
    const auto plug = [&](ListedEnd end, wire::LinkRate rate) {
        const ListedNode& node = listing.nodes[end.node];
        fabric::Port& port = builder.port({node.guid, end.port});
        if (!node.is_switch()) port = node.ports[end.port.value()];
        port.state = wire::PortState::active;
        port.physical_state = wire::PhysicalState::link_up;
        port.rate = rate;
        return fabric::PortId{node.guid, end.port};
    };
    for (const ListedCable& cable : listing.cables) {
        const wire::LinkRate rate = cable.rate.value_or(wire::LinkRate{});
        builder.connect(plug(cable.one, rate), plug(cable.other, rate));
    }
    return builder.build();
}

}  // namespace weft::topology
