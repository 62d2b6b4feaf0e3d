// Groups of ports: their statistics and their members.

#include "api/groups.hpp"

#include "admin/describe.hpp"
#include "admin/port_sets.hpp"
#include "admin/routes/families.hpp"
#include "base/text.hpp"
#include "fabric/names.hpp"

namespace weft::admin {
namespace {

api::Group describe_group(const Scope& scope, const config::PortGroup& group, const history::PortSet& set,
                          bool with_statistics) {
    return {group.name, config::find_built_in_group(group.name) != nullptr,
            describe_summary(scope, set, with_statistics)};
}

ScopeChoice scope_of(const api::GroupChoice& choice) {
    return {.within = choice.within, .group = choice.group};
}

Result<OffLoop<api::GroupPage>> list_groups(const Call& call, const api::ListGroups& request) {
    return answer_in_scope<api::GroupPage>(call, {request.within}, [request](const Scope& scope) {
        history::PortFinder finder{scope.fabric(), scope.known_hosts->names_by_node()};
        const std::vector<const config::PortGroup*> groups = all_groups(*scope.criteria);
        const auto describe = [&](const config::PortGroup* group) {
            return describe_group(scope, *group, scope.narrowed(finder.find(group->members)),
                                  request.statistics);
        };
        return api::GroupPage{scope.describe(), groups.size(),
                              list_of(on_page(groups, request.page), describe)};
    });
}

Result<OffLoop<api::GroupDetail>> get_group(const Call& call, const api::GetGroup& request) {
    return answer_in_scope<api::GroupDetail>(call, scope_of(request.choice), [](const Scope& scope) {
        return api::GroupDetail{scope.describe(), describe_group(scope, *scope.group, scope.ports(), true)};
    });
}

Result<OffLoop<api::PortPage>> list_group_ports(const Call& call, const api::ListGroupPorts& request) {
    return list_member_ports(call, scope_of(request.choice), request.page);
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

api::NodePage describe_member_nodes(const Scope& scope, const NodeFilter& filter, const api::Page& page) {
    const fabric::Fabric& fabric = scope.fabric();
    std::vector<MemberNode> nodes;
    for (const fabric::PortIndex port : scope.members().in_lid_order(fabric)) {
        const fabric::PortIndex end_port = fabric.end_port_of(port);
        if (nodes.empty() || nodes.back().end_port != end_port) nodes.push_back({end_port});
        nodes.back().members.push_back(fabric[port].number);
    }
    std::erase_if(nodes, [&](const MemberNode& node) { return !filter.passes(fabric, node.end_port); });
    const auto describe = [&](const MemberNode& member) {
        const fabric::Node& node = fabric.node_of(member.end_port);
        return api::MemberNode{
            node_label(node), node.description, to_string(node.type), node.guid, fabric[member.end_port].lid,
            member.members};
    };
    return {scope.describe(), nodes.size(), list_of(on_page(nodes, page), describe)};
}

Result<OffLoop<api::NodePage>> list_group_nodes(const Call& call, const api::ListGroupNodes& request) {
    NodeFilter filter{.lid = request.lid};
    if (request.guid) filter.guid = WEFT_TRY(parse_guid(*request.guid));
    if (request.name) filter.name = to_lower(trim(*request.name));
    return answer_in_scope<api::NodePage>(
        call, scope_of(request.choice),
        [filter, request](const Scope& scope) { return describe_member_nodes(scope, filter, request.page); });
}

Result<api::LinkPage> describe_member_links(const api::ListGroupLinks& request, const Scope& scope) {
    const fabric::Fabric& fabric = scope.fabric();
    history::PortSet set = scope.ports();
    if (const auto& name = request.port) {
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
    const auto describe = [&](fabric::PortIndex from) {
        return describe_link(fabric, from,
                             [&](fabric::PortIndex end) { return describe_read_port(*scope.image, end); });
    };
    return api::LinkPage{scope.describe(), ends.size(), list_of(on_page(ends, request.page), describe)};
}

Result<OffLoop<api::LinkPage>> list_group_links(const Call& call, const api::ListGroupLinks& request) {
    return answer_in_scope<api::LinkPage>(call, scope_of(request.choice),
                                          std::bind_front(describe_member_links, request));
}

}  // namespace

Routes group_routes() {
    return {route<api::ListGroups>(list_groups), route<api::GetGroup>(get_group),
            route<api::ListGroupPorts>(list_group_ports), route<api::ListGroupNodes>(list_group_nodes),
            route<api::ListGroupLinks>(list_group_links)};
}

}  // namespace weft::admin
