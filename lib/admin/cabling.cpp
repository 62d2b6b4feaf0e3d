#include "admin/cabling.hpp"

#include <map>

#include "admin/describe.hpp"
#include "base/text.hpp"
#include "fabric/builder.hpp"
#include "topology/difference.hpp"
#include "topology/levels.hpp"
#include "topology/order.hpp"

namespace weft::admin {
namespace {

using fabric::Fabric;
using fabric::NodeIndex;
using fabric::PortIndex;

fabric::Node read_node(const api::Node& given) {
    fabric::Node node{.guid = given.guid,
                      .system_guid = given.system_guid,
                      .description = given.description,
                      .given_name = given.name,
                      .vendor_id = static_cast<std::uint32_t>(parse_unsigned(given.vendor_id).value_or(0)),
                      .device_id = static_cast<std::uint16_t>(parse_unsigned(given.device_id).value_or(0)),
                      .port_count = static_cast<std::uint8_t>(given.port_count)};
    for (const wire::NodeType type : {wire::NodeType::switch_node, wire::NodeType::router}) {
        if (given.type == to_string(type)) node.type = type;
    }
    return node;
}

class CablingReader {
public:
    Result<Fabric> read(const api::Topology& topology) {
        for (const api::NodeAtLevel& entry : topology.nodes) {
            const fabric::Node node = read_node(entry.node);
            if (node.port_count == 0 || !nodes_.emplace(node.guid, node).second) return fail_as_garbled();
            builder_.add_node(node);
        }
        for (const api::Link<api::Port>& link : topology.links) {
            const fabric::PortId from = WEFT_TRY(read_end(link, link.from));
            if (link.to) builder_.connect(from, WEFT_TRY(read_end(link, *link.to)));
        }
        return builder_.build();
    }

private:
    static Failure fail_as_garbled() {
        return fail(ErrorCode::invalid_argument, "the daemon's nodes and links do not fit together");
    }

    Result<fabric::PortId> read_end(const api::Link<api::Port>& link, const api::Port& end) {
        const auto node = nodes_.find(end.node_guid);
        const std::uint64_t number = end.number.value();
        if (node == nodes_.end() || number == 0 || number > node->second.port_count) return fail_as_garbled();

        const fabric::PortId id{node->first, PortNumber{number}};
        fabric::Port& end_port =
            builder_.port({id.node, node->second.is_switch() ? PortNumber{0} : id.number});
        end_port.guid = end.guid;
        end_port.lid = end.lid;
        // A link that is down is listed only if its port is disabled.
        const bool is_disabled = link.state == to_string(wire::PortState::down);
        fabric::Port& port = builder_.port(id);
        port.state = is_disabled ? wire::PortState::down : wire::PortState::active;
        port.physical_state = is_disabled ? wire::PhysicalState::disabled : wire::PhysicalState::link_up;
        port.rate = wire::parse_link_rate(link.rate).value_or(wire::LinkRate{});
        return id;
    }

    fabric::FabricBuilder builder_;
    std::map<Guid, fabric::Node> nodes_;
};

// Without a state or an MTU, which a file does not have.
std::optional<api::Cabling> describe_cabling(const Fabric& fabric, std::optional<PortIndex> end) {
    if (!end) return std::nullopt;
    return api::Cabling{describe_port(fabric, *end), describe_port(fabric, *fabric[*end].peer),
                        to_string(fabric[*end].rate)};
}

// What the ports of a missing cable show now.
std::string_view cause_of_loss(const Fabric& before, const Fabric& after, PortIndex cable) {
    for (const PortIndex end : {cable, *before[cable].peer}) {
        const std::optional<PortIndex> port = after.find_port(before.id_of(end));
        if (!port) continue;
        if (after[*port].physical_state == wire::PhysicalState::disabled) return "disabled";
        if (after[*port].is_up()) return after[*port].peer ? "displaced" : "silent";
    }
    return "down";
}

}  // namespace

api::Topology describe_topology(const Fabric& fabric) {
    const topology::Levels levels{fabric};
    const auto node_at = [&](NodeIndex index) {
        return api::NodeAtLevel{describe_node(fabric[index]), levels.of(index)};
    };
    const auto link_at = [&](PortIndex from) { return describe_link(fabric, from); };
    return {.nodes = api::list_of(topology::in_reading_order(fabric), node_at),
            .links = api::list_of(topology::every_link(fabric), link_at)};
}

Result<Fabric> read_topology(const api::Topology& topology) {
    return CablingReader{}.read(topology);
}

api::TopologyDifference describe_difference(const Fabric& before, const Fabric& after) {
    const topology::Difference difference = topology::compare(before, after);
    const auto changed_node = [&](const topology::Changed<NodeIndex>& node) {
        api::ChangedNode changed{to_string(node.change)};
        if (node.before) changed.before = describe_node(before[*node.before]);
        if (node.after) changed.after = describe_node(after[*node.after]);
        return changed;
    };
    const auto changed_link = [&](const topology::Changed<PortIndex>& cable) {
        api::ChangedLink changed{.change = to_string(cable.change),
                                 .before = describe_cabling(before, cable.before),
                                 .after = describe_cabling(after, cable.after)};
        if (!cable.after) changed.cause = cause_of_loss(before, after, *cable.before);
        return changed;
    };
    return {.same = difference.nodes.empty() && difference.cables.empty(),
            .nodes = api::list_of(difference.nodes, changed_node),
            .links = api::list_of(difference.cables, changed_link)};
}

}  // namespace weft::admin
