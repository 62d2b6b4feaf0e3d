#include "fabric/names.hpp"

#include <algorithm>
#include <vector>

#include "base/text.hpp"
#include "fabric/host_names.hpp"

namespace weft::fabric {
namespace {

using Candidates = std::vector<PortIndex>;

std::optional<std::string_view> unwrapped_switch_name(std::string_view name) {
    constexpr std::string_view prefix = "MF0;";
    const std::size_t colon = name.rfind(':');
    if (!name.starts_with(prefix) || colon == std::string_view::npos || colon == prefix.size()) return {};
    return name.substr(prefix.size(), colon - prefix.size());
}

void add_end_ports(const Fabric& fabric, NodeIndex node, Candidates& candidates) {
    for (const PortIndex port : fabric.ports_of(node)) {
        if (fabric[port].is_end_port()) candidates.push_back(port);
    }
}

Candidates end_ports_named(const Fabric& fabric, std::string_view text) {
    const std::string wanted = to_lower(text);
    Candidates whole;
    Candidates in_short;
    Candidates by_domain;
    for (const NodeIndex index : fabric.present_nodes()) {
        const std::string& name = fabric[index].name();
        // A switch's label counts as whole too, or a host that took it as its name would be preferred.
        if (name == text || node_label(fabric[index]) == text) add_end_ports(fabric, index, whole);
        if (to_lower(name) == wanted || to_lower(short_name(name)) == wanted) {
            add_end_ports(fabric, index, in_short);
        }
        if (names_agree(to_lower(short_name(name)), wanted)) add_end_ports(fabric, index, by_domain);
    }
    if (!whole.empty()) return whole;
    return in_short.empty() ? by_domain : in_short;
}

// Numbers come first, so that a tenant cannot capture a LID or a GUID by taking it as a name.
Candidates end_ports_called(const Fabric& fabric, std::string_view text) {
    const Result<Guid> guid = parse_guid(text);
    const std::optional<std::uint64_t> number = parse_unsigned(text);
    if (!guid && !number) return text.empty() ? Candidates{} : end_ports_named(fabric, text);

    if (const auto port = guid ? fabric.find_end_port(*guid) : std::nullopt) return {*port};
    Candidates candidates;
    if (const auto node = guid ? fabric.find_node(*guid) : std::nullopt) {
        add_end_ports(fabric, *node, candidates);
    } else if (number && *number <= last_unicast_lid.value()) {
        if (const auto port = fabric.find_end_port(Lid{*number})) candidates.push_back(*port);
    }
    return candidates;
}

Failure fail_as_ambiguous(const Fabric& fabric, std::string_view text, const Candidates& candidates) {
    std::vector<std::string> choices;
    for (const PortIndex port : candidates) {
        choices.push_back(fmt::format("{} ({})", port_label(fabric, port), fabric[port].guid));
    }
    return fail(ErrorCode::ambiguous, "{} names {} ports: {}; give the whole name, the LID or the GUID",
                in_quotes(text), choices.size(), listed(choices));
}

}  // namespace

std::string_view short_name(std::string_view node_name) {
    return unwrapped_switch_name(node_name).value_or(node_name.substr(0, node_name.find(' ')));
}

std::string node_label(const Node& node) {
    if (node.name().empty()) return to_string(node.guid);
    if (node.name().starts_with(' ')) return std::string{trim(node.name())};
    // The chips of a modular switch share its name, and differ only in what follows it.
    const bool is_one_chip = node.is_switch() && std::ranges::count(node.name(), '/') < 2;
    return std::string{is_one_chip ? unwrapped_switch_name(node.name()).value_or(node.name()) : node.name()};
}

std::string port_label(const Fabric& fabric, PortIndex port) {
    const Node& node = fabric.node_of(port);
    const PortNumber number = fabric[port].number;
    const bool needs_number = node.is_switch() ? number != PortNumber{0} : node.port_count > 1;
    return needs_number ? fmt::format("{}:{}", node_label(node), number) : node_label(node);
}

EventPort event_port(const Fabric& fabric, PortIndex port) {
    return {port_label(fabric, port), fabric[fabric.end_port_of(port)].guid, fabric.lid_of(port),
            fabric[port].number};
}

Result<PortIndex> resolve_port(const Fabric& fabric, std::string_view text) {
    text = trim(text);
    const std::size_t colon = text.rfind(':');
    const auto number = colon == std::string_view::npos || parse_guid(text)
                            ? std::nullopt
                            : parse_digits(text.substr(colon + 1), 10);
    const std::string_view owner = number ? text.substr(0, colon) : text;

    const Candidates candidates = end_ports_called(fabric, owner);
    if (candidates.empty()) {
        // The colon may be part of a name.
        const Candidates named = number ? end_ports_named(fabric, text) : Candidates{};
        if (named.size() == 1) return named.front();
        return fail(ErrorCode::not_found, "no port has the LID, GUID or name {}", in_quotes(owner));
    }
    const NodeIndex node = fabric[candidates.front()].node;
    const bool is_one_node = node == fabric[candidates.back()].node;
    if (number ? !is_one_node : candidates.size() > 1) return fail_as_ambiguous(fabric, owner, candidates);
    if (!number) return candidates.front();

    if (const auto port = *number <= 0xff ? fabric.find_port(node, PortNumber{*number}) : std::nullopt) {
        return *port;
    }
    return fail(ErrorCode::not_found, "{} has no port {}; it has {}", node_label(fabric[node]), *number,
                counted(fabric[node].port_count, "port"));
}

std::string manager_label(const Fabric& fabric, Guid port) {
    const std::optional<PortIndex> index = fabric.find_end_port(port);
    return index ? port_label(fabric, *index) : to_string(port);
}

}  // namespace weft::fabric
