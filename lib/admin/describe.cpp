#include "admin/describe.hpp"

#include <algorithm>
#include <cstring>

#include "fabric/names.hpp"

namespace weft::admin {
namespace {

std::string_view name_of(wire::SmState state) {
    switch (state) {
        case wire::SmState::not_active: return "not_active";
        case wire::SmState::discovering: return "discovering";
        case wire::SmState::standby: return "standby";
        case wire::SmState::master: return "master";
    }
    return "unknown";
}

std::string_view name_of(election::Standing standing) {
    switch (standing) {
        case election::Standing::accepted: return "accepted";
        case election::Standing::unlisted: return "unlisted";
        case election::Standing::other_key: break;
    }
    return "other_key";
}

}  // namespace

Json describe_port(const fabric::Fabric& fabric, fabric::PortIndex index) {
    const fabric::Node& node = fabric.node_of(index);
    return Json::object({
        {"name", port_label(fabric, index)},
        {"node", node_label(node)},
        {"node_type", to_string(node.type)},
        {"node_guid", node.guid},
        {"number", fabric[index].number},
        {"guid", fabric[fabric.end_port_of(index)].guid},
        {"lid", fabric.lid_of(index)},
    });
}

Json describe_node(const fabric::Node& node) {
    return Json::object({
        {"name", node_label(node)},
        {"description", node.description},
        {"type", to_string(node.type)},
        {"guid", node.guid},
        {"system_guid", node.system_guid},
        {"vendor_id", fmt::format("{:#08x}", node.vendor_id)},
        {"device_id", fmt::format("{:#06x}", node.device_id)},
        {"port_count", node.port_count},
    });
}

bool reads_before(const std::string& one, const std::string& other) {
    return strverscmp(one.c_str(), other.c_str()) < 0;
}

Json describe_membership(PKey key) {
    return key.is_full() ? "full" : "limited";
}

Json describe_link(const fabric::Fabric& fabric, fabric::PortIndex from, const DescribeEnd& describe_end) {
    const fabric::Port& port = fabric[from];
    const wire::PortState state = port.peer ? std::min(port.state, fabric[*port.peer].state) : port.state;
    return Json::object({
        {"from", describe_end(fabric, from)},
        {"to", port.peer ? describe_end(fabric, *port.peer) : Json()},
        {"state", to_string(state)},
        {"rate", to_string(port.rate)},
        {"rate_bits_per_second", port.rate.nominal().bits_per_second},
        {"mtu_bytes", byte_count(port.mtu)},
    });
}

Json describe_manager(const fabric::Fabric& fabric, const election::SmRecord& other,
                      const election::SmRecord& self) {
    const std::optional<fabric::PortIndex> port = fabric.find_end_port(other.guid);
    const bool is_weft = other.kind != election::PeerKind::foreign;
    return Json::object({
        {"guid", other.guid},
        {"port", port ? describe_port(fabric, *port) : Json()},
        {"state", other.presence == election::Presence::answering ? name_of(other.state) : "silent"},
        {"priority", other.priority},
        {"standing", name_of(other.standing)},
        {"enrolled", other.is_enrolled},
        {"is_weft", is_weft},
        {"shares_secret", other.kind == election::PeerKind::peer},
        {"same_policy",
         is_weft && self.policy_digest != 0 ? Json(other.policy_digest == self.policy_digest) : Json()},
    });
}

Json describe_route_change(const links::RouteChange& change) {
    return Json::object(
        {{"switches", change.switches}, {"blocks", change.blocks}, {"host_routes", change.host_routes}});
}

Json describe_problem(const Problem& problem) {
    return Json::object({{"code", problem.code}, {"message", problem.message}});
}

}  // namespace weft::admin
