#include "admin/scope.hpp"

#include <algorithm>
#include <span>

#include "admin/changes.hpp"
#include "admin/describe.hpp"
#include "admin/images.hpp"
#include "base/text.hpp"

namespace weft::admin {
namespace {

constexpr std::size_t most_hosts_not_found = 100;  // named in a reply

// The arguments are checked first, then the image, then the names.
Result<Scope> resolve_scope(Scope scope, const ImageSource& source) {
    std::optional<config::PortSelection> hosts;
    const std::optional<std::string> list = scope.arguments.text("hosts");
    if (list) hosts = WEFT_TRY(config::parse_port_selection(*list));
    scope.image = WEFT_TRY(source());
    if (const auto name = scope.arguments.text("group"))
        scope.group = WEFT_TRY(find_group(*scope.criteria, *name));
    if (const auto name = scope.arguments.text("virtual_fabric")) {
        scope.tenant = WEFT_TRY(find_virtual_fabric(*scope.image, *name));
    }
    if (!hosts) return scope;
    history::PortFinder finder{scope.fabric(), scope.known_hosts->names_by_node()};
    WEFT_TRY(finder.check_unambiguous(*hosts));
    scope.hosts = finder.find(*hosts, &scope.hosts_not_found);
    if (scope.hosts->ports().empty()) {
        return fail(ErrorCode::not_found, "no active port of this image is among {}", in_quotes(*list));
    }
    return scope;
}

}  // namespace

history::PortSet Scope::ports() const {
    const auto members = [&] {
        return history::PortFinder{fabric(), known_hosts->names_by_node()}.find(group->members);
    };
    if (!tenant && !group) return hosts ? *hosts : history::all_ports(fabric());
    history::PortSet set = tenant ? ports_of(*image, *tenant) : members();
    if (tenant && group) set.keep_only(members());
    return narrowed(std::move(set));
}

history::PortSet Scope::narrowed(history::PortSet set) const {
    if (hosts) set.keep_only(*hosts);
    if (arguments.flag("whole_port")) set.service_level.reset();
    return set;
}

Json Scope::describe() const {
    Json json = describe_image(*image);
    if (group) json.add("group", group->name);
    if (tenant) json.add("virtual_fabric", tenant->name);
    if (hosts) {
        json.add("hosts", arguments.text("hosts"));
        json.add("hosts_not_found_count", hosts_not_found.size());
        json.add("hosts_not_found", Json::array(std::span{hosts_not_found}.first(
                                        std::min(hosts_not_found.size(), most_hosts_not_found))));
    }
    return json;
}

std::vector<Parameter> scope_parameters(std::vector<Parameter> own) {
    own.push_back(
        {.name = "hosts", .summary = "only the ports of these nodes: host lists, name patterns, GUIDs"});
    return image_parameters(std::move(own));
}

Parameter group_parameter(bool required) {
    return {
        .name = "group", .summary = "all, hosts, switches, or a group of the settings", .required = required};
}

Parameter virtual_fabric_parameter(bool required) {
    return {.name = "virtual_fabric", .summary = "a partition's name", .required = required};
}

Parameter whole_port_parameter() {
    return {.name = "whole_port",
            .summary = "count all that a virtual fabric's ports carry, not only its service level",
            .type = Parameter::Type::flag};
}

Parameter limit_parameter() {
    return {.name = "limit", .summary = "the most entries in a list", .type = Parameter::Type::count};
}

Parameter offset_parameter() {
    return {.name = "offset", .summary = "entries to pass over", .type = Parameter::Type::count};
}

Result<Reply> answer_in_scope(const Call& call, std::function<Result<Json>(const Scope&)> answer) {
    const ImageSource source = WEFT_TRY(image_source(call));
    const Scope asked{
        .criteria = call.control.criteria(), .arguments = call.arguments, .known_hosts = known_hosts(call)};
    return OffLoop{[source, asked, answer = std::move(answer)]() -> Result<Response> {
        const Scope scope = WEFT_TRY(resolve_scope(asked, source));
        return json_response(WEFT_TRY(answer(scope)));
    }};
}

Json describe_read_port(const history::Image& image, fabric::PortIndex port) {
    Json json = describe_port(*image.fabric, port);
    json.add("status", to_string(image.readings[port].status));
    json.add("flags", Json::array(flag_names(image.readings[port])));
    return json;
}

}  // namespace weft::admin
