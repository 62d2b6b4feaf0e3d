// Groups of ports: their statistics and their members.

#include "admin/describe.hpp"
#include "admin/port_sets.hpp"
#include "admin/routes/families.hpp"
#include "base/text.hpp"
#include "fabric/names.hpp"

namespace weft::admin {
namespace {

Json describe_group(Json json, const Scope& scope, const config::PortGroup& group,
                    const history::PortSet& set, bool with_statistics) {
    json.add("name", group.name);
    json.add("built_in", config::find_built_in_group(group.name) != nullptr);
    add_summary(json, scope, set, with_statistics);
    return json;
}

Result<Reply> get_groups(const Call& call) {
    return answer_in_scope(call, [](const Scope& scope) {
        history::PortFinder finder{scope.fabric(), scope.known_hosts->names_by_node()};
        return describe_page(scope, "groups", all_groups(*scope.criteria),
                             [&](const config::PortGroup* group) {
                                 return describe_group(Json::object(), scope, *group,
                                                       scope.narrowed(finder.find(group->members)),
                                                       scope.arguments.flag("statistics"));
                             });
    });
}

Result<Reply> get_group(const Call& call) {
    return answer_in_scope(call, [](const Scope& scope) {
        return describe_group(scope.describe(), scope, *scope.group, scope.ports(), true);
    });
}

// What has one LID: a switch, or one port of another node.
struct MemberNode {
    fabric::PortIndex end_port;
    std::vector<PortNumber> members;
};

struct NodeFilter {
    std::optional<Guid> guid;
    std::optional<std::uint64_t> lid;
    std::optional<std::string> name;  // in lower case

    bool passes(const fabric::Fabric& fabric, fabric::PortIndex end_port) const {
        const fabric::Node& node = fabric.node_of(end_port);
        const auto is_name = [&](std::string_view text) { return to_lower(text) == name; };
        return (!guid || guid == node.guid || guid == fabric[end_port].guid) &&
               (!lid || lid == fabric[end_port].lid.value()) &&
               (!name || is_name(node.description) || is_name(node_label(node)) ||
                is_name(fabric::short_name(node.name())));
    }
};

Json describe_member_nodes(const Scope& scope, const NodeFilter& filter) {
    const fabric::Fabric& fabric = scope.fabric();
    std::vector<MemberNode> nodes;
    for (const fabric::PortIndex port : scope.ports().in_lid_order(fabric)) {
        const fabric::PortIndex end_port = fabric.end_port_of(port);
        if (nodes.empty() || nodes.back().end_port != end_port) nodes.push_back({end_port});
        nodes.back().members.push_back(fabric[port].number);
    }
    std::erase_if(nodes, [&](const MemberNode& node) { return !filter.passes(fabric, node.end_port); });
    return describe_page(scope, "nodes", nodes, [&](const MemberNode& member) {
        const fabric::Node& node = fabric.node_of(member.end_port);
        return Json::object({
            {"name", node_label(node)},
            {"description", node.description},
            {"type", to_string(node.type)},
            {"guid", node.guid},
            {"lid", fabric[member.end_port].lid},
            {"ports", Json::array(member.members)},
        });
    });
}

Result<Reply> get_group_nodes(const Call& call) {
    NodeFilter filter{.lid = call.arguments.count("lid")};
    if (const auto guid = call.arguments.text("guid")) filter.guid = WEFT_TRY(parse_guid(*guid));
    if (const auto name = call.arguments.text("name")) filter.name = to_lower(trim(*name));
    return answer_in_scope(call,
                           [filter](const Scope& scope) { return describe_member_nodes(scope, filter); });
}

Result<Json> describe_member_links(const Scope& scope) {
    const fabric::Fabric& fabric = scope.fabric();
    history::PortSet set = scope.ports();
    if (const auto name = scope.arguments.text("port")) {
        const fabric::PortIndex named = WEFT_TRY(resolve_port(fabric, *name));
        history::PortSet wanted{fabric};
        for (const fabric::PortIndex port : fabric.ports_of(fabric[named].node)) {
            if (port == named || fabric[named].number == PortNumber{0}) wanted.add(fabric, port);
        }
        set.keep_only(wanted);
    }
    std::vector<fabric::PortIndex> ends = set.in_lid_order(fabric);
    std::erase_if(ends, [&](fabric::PortIndex port) {
        const std::optional<fabric::PortIndex> peer = fabric[port].peer;
        if (!peer || !set.contains(*peer)) return fabric[port].number == PortNumber{0};
        return std::pair{fabric.lid_of(*peer), *peer} < std::pair{fabric.lid_of(port), port};
    });
    const DescribeEnd describe_end = [&](const fabric::Fabric& /*fabric*/, fabric::PortIndex port) {
        return describe_read_port(*scope.image, port);
    };
    return describe_page(scope, "links", ends,
                         [&](fabric::PortIndex port) { return describe_link(fabric, port, describe_end); });
}

Result<Reply> get_group_links(const Call& call) {
    return answer_in_scope(call, describe_member_links);
}

}  // namespace

Routes group_routes() {
    const Parameter group = group_parameter(true);
    const Parameter limit = limit_parameter();
    const Parameter offset = offset_parameter();
    const Parameter guid{.name = "guid", .summary = "only the node with this node or port GUID"};
    const Parameter lid{
        .name = "lid", .summary = "only the node with this LID", .type = Parameter::Type::count};
    const Parameter name{.name = "name", .summary = "only the nodes with this name or description"};
    const Parameter port{.name = "port", .summary = "only the link of this port, or those of this switch"};
    return {
        {.method = "GET",
         .pattern = "/v1/groups",
         .access = Access::read,
         .summary = "List the groups of ports",
         .parameters = scope_parameters({statistics_parameter(), limit, offset}),
         .handler = get_groups},
        {.method = "GET",
         .pattern = "/v1/groups/{group}",
         .access = Access::read,
         .summary = "Sum up a group's traffic and errors",
         .parameters = scope_parameters({group}),
         .handler = get_group},
        {.method = "GET",
         .pattern = "/v1/groups/{group}/ports",
         .access = Access::read,
         .summary = "List a group's ports",
         .parameters = scope_parameters({group, limit, offset}),
         .handler = get_member_ports},
        {.method = "GET",
         .pattern = "/v1/groups/{group}/nodes",
         .access = Access::read,
         .summary = "List the nodes that have a port in a group",
         .parameters = scope_parameters({group, guid, lid, name, limit, offset}),
         .handler = get_group_nodes},
        {.method = "GET",
         .pattern = "/v1/groups/{group}/links",
         .access = Access::read,
         .summary = "List the links that have an end in a group",
         .parameters = scope_parameters({group, port, limit, offset}),
         .handler = get_group_links},
    };
}

}  // namespace weft::admin
