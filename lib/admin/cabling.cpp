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

template <class Number>
Number number_in(const JsonValue& text) {
    return Number(parse_unsigned(text.text()).value_or(0));
}

fabric::Node read_node(const JsonValue& json) {
    fabric::Node node{.guid = number_in<Guid>(json["guid"]),
                      .system_guid = number_in<Guid>(json["system_guid"]),
                      .description = std::string{json["description"].text()},
                      .given_name = std::string{json["name"].text()},
                      .vendor_id = number_in<std::uint32_t>(json["vendor_id"]),
                      .device_id = number_in<std::uint16_t>(json["device_id"]),
                      .port_count = static_cast<std::uint8_t>(json["port_count"].count())};
    for (const wire::NodeType type : {wire::NodeType::switch_node, wire::NodeType::router}) {
        if (json["type"].text() == to_string(type)) node.type = type;
    }
    return node;
}

class CablingReader {
public:
    Result<Fabric> read(const JsonValue& reply) {
        for (const JsonValue& json : reply["nodes"].items()) {
            const fabric::Node node = read_node(json);
            if (node.port_count == 0 || !nodes_.emplace(node.guid, node).second) return fail_as_garbled();
            builder_.add_node(node);
        }
        for (const JsonValue& link : reply["links"].items()) {
            const fabric::PortId from = WEFT_TRY(read_end(link, link["from"]));
            if (!link["to"].is_null()) builder_.connect(from, WEFT_TRY(read_end(link, link["to"])));
        }
        return builder_.build();
    }

private:
    static Failure fail_as_garbled() {
        return fail(ErrorCode::invalid_argument, "the daemon's nodes and links do not fit together");
    }

    Result<fabric::PortId> read_end(const JsonValue& link, const JsonValue& end) {
        const auto node = nodes_.find(number_in<Guid>(end["node_guid"]));
        const std::uint64_t number = end["number"].count();
        if (node == nodes_.end() || number == 0 || number > node->second.port_count) return fail_as_garbled();

        const fabric::PortId id{node->first, PortNumber{number}};
        fabric::Port& end_port =
            builder_.port({id.node, node->second.is_switch() ? PortNumber{0} : id.number});
        end_port.guid = number_in<Guid>(end["guid"]);
        end_port.lid = Lid{end["lid"].count()};
        // A link that is down is listed only if its port is disabled.
        const bool is_disabled = link["state"].text() == to_string(wire::PortState::down);
        fabric::Port& port = builder_.port(id);
        port.state = is_disabled ? wire::PortState::down : wire::PortState::active;
        port.physical_state = is_disabled ? wire::PhysicalState::disabled : wire::PhysicalState::link_up;
        port.rate = wire::parse_link_rate(link["rate"].text()).value_or(wire::LinkRate{});
        return id;
    }

    fabric::FabricBuilder builder_;
    std::map<Guid, fabric::Node> nodes_;
};

// Without a state or an MTU, which a file does not have.
Json describe_cable(const Fabric& fabric, std::optional<PortIndex> end) {
    if (!end) return {};
    return Json::object({{"from", describe_port(fabric, *end)},
                         {"to", describe_port(fabric, *fabric[*end].peer)},
                         {"rate", to_string(fabric[*end].rate)}});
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

void add_cabling(Json& reply, const Fabric& fabric) {
    const topology::Levels levels{fabric};
    reply.add("nodes", Json::array(topology::in_reading_order(fabric), [&](NodeIndex index) {
                  Json node = describe_node(fabric[index]);
                  node.add("level", levels.of(index));
                  return node;
              }));
    reply.add("links", Json::array(topology::every_link(fabric),
                                   [&](PortIndex from) { return describe_link(fabric, from); }));
}

Result<Fabric> read_cabling(const JsonValue& reply) {
    return CablingReader{}.read(reply);
}

void add_difference(Json& reply, const Fabric& before, const Fabric& after) {
    const topology::Difference difference = topology::compare(before, after);
    reply.add("same", difference.nodes.empty() && difference.cables.empty());
    reply.add("nodes", Json::array(difference.nodes, [&](const topology::Changed<NodeIndex>& node) {
                  return Json::object({{"change", to_string(node.change)},
                                       {"before", node.before ? describe_node(before[*node.before]) : Json()},
                                       {"after", node.after ? describe_node(after[*node.after]) : Json()}});
              }));
    reply.add("links", Json::array(difference.cables, [&](const topology::Changed<PortIndex>& cable) {
                  return Json::object(
                      {{"change", to_string(cable.change)},
                       {"cause", cable.after ? Json() : Json(cause_of_loss(before, after, *cable.before))},
                       {"before", describe_cable(before, cable.before)},
                       {"after", describe_cable(after, cable.after)}});
              }));
}

}  // namespace weft::admin
