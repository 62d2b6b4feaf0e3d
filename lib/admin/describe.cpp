#include "admin/describe.hpp"

#include <algorithm>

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

api::Port describe_port(const fabric::Fabric& fabric, fabric::PortIndex index) {
    const fabric::Node& node = fabric.node_of(index);
    return {.name = port_label(fabric, index),
            .node = node_label(node),
            .node_type = to_string(node.type),
            .node_guid = node.guid,
            .number = fabric[index].number,
            .guid = fabric[fabric.end_port_of(index)].guid,
            .lid = fabric.lid_of(index)};
}

std::optional<api::Port> describe_port(const fabric::Fabric& fabric, std::optional<fabric::PortIndex> index) {
    return index ? std::optional{describe_port(fabric, *index)} : std::nullopt;
}

api::PortOrGuid describe_port(const fabric::Fabric& fabric, Guid guid) {
    const std::optional<api::Port> port = describe_port(fabric, fabric.find_end_port(guid));
    if (!port) return {.name = to_string(guid), .guid = guid};
    return {port->name, port->node, port->node_type, port->node_guid, port->number, port->guid, port->lid};
}

api::Node describe_node(const fabric::Node& node) {
    return {.name = node_label(node),
            .description = node.description,
            .type = to_string(node.type),
            .guid = node.guid,
            .system_guid = node.system_guid,
            .vendor_id = fmt::format("{:#08x}", node.vendor_id),
            .device_id = fmt::format("{:#06x}", node.device_id),
            .port_count = node.port_count};
}

api::Word describe_membership(PKey key) {
    return key.is_full() ? "full" : "limited";
}

api::Link<api::Port> describe_link(const fabric::Fabric& fabric, fabric::PortIndex from) {
    return describe_link(fabric, from, [&](fabric::PortIndex end) { return describe_port(fabric, end); });
}

api::Manager describe_manager(const fabric::Fabric& fabric, const election::SmRecord& other,
                              const election::SmRecord& self) {
    api::Manager manager{
        .guid = other.guid,
        .port = describe_port(fabric, fabric.find_end_port(other.guid)),
        .state = other.presence == election::Presence::answering ? name_of(other.state) : "silent",
        .priority = other.priority,
        .standing = name_of(other.standing),
        .enrolled = other.is_enrolled,
        .is_weft = other.kind != election::PeerKind::foreign,
        .shares_secret = other.kind == election::PeerKind::peer};
    if (manager.is_weft && self.policy_digest != 0)
        manager.same_policy = other.policy_digest == self.policy_digest;
    return manager;
}

api::RouteChange describe_route_change(const links::RouteChange& change) {
    return {change.switches, change.blocks, change.host_routes};
}

api::Problem describe_problem(const Problem& problem) {
    api::Problem described{problem.code, problem.message};
    if (problem.subjects.empty()) return described;
    described.devices = api::list_of(problem.first_subjects(), [](const Problem::Subject& subject) {
        return api::ProblemDevice{subject.name, api::unless_empty(subject.peer)};
    });
    return described;
}

}  // namespace weft::admin
