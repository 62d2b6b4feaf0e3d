#include "policy/host_names.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "base/text.hpp"
#include "fabric/names.hpp"

namespace weft::policy {
namespace {

using fabric::Fabric;
using fabric::PortIndex;
using Carriers = std::map<std::string, std::vector<PortIndex>>;

std::string host_name_in(std::string_view node_name) {
    return to_lower(fabric::short_name(node_name));
}

// What a card says until its host has booted, or a host until it has been given a name.
bool is_placeholder(const fabric::Node& node) {
    constexpr std::array makers{"Mellanox Technologies", "QLogic Infini", "Intel Infini"};
    const std::string name = host_name_in(node.description);
    return name.empty() || name == "localhost" || name.starts_with("localhost.") ||
           std::ranges::any_of(
               makers, [&](const char* maker) { return node.description.find(maker) != std::string::npos; });
}

Carriers carriers_of_names(const Fabric& fabric) {
    Carriers carriers;
    for (const PortIndex port : fabric.end_ports()) {
        carriers[host_name_in(fabric.node_of(port).description)].push_back(port);
    }
    return carriers;
}

// The cards of one host differ in what follows its name. So nodes that are described alike are unrelated, and
// so are a switch and anything else.
bool are_unrelated(const Fabric& fabric, std::span<const PortIndex> ports) {
    std::map<std::string, fabric::NodeIndex> by_description;
    return std::ranges::any_of(ports, [&](PortIndex port) {
        const fabric::NodeIndex node = fabric[port].node;
        return by_description.emplace(to_lower(fabric[node].description), node).first->second != node ||
               fabric[node].type != fabric.node_of(ports.front()).type;
    });
}

// Another port of a card that has the name, or of the same chassis.
bool is_of_same_hardware(const Fabric& fabric, PortIndex port, std::span<const Pin> pins_of_name) {
    const fabric::Node& node = fabric.node_of(port);
    return std::ranges::any_of(pins_of_name, [&](const Pin& pin) {
        const std::optional<PortIndex> owner = pin.trusted ? fabric.find_end_port(pin.port) : std::nullopt;
        if (!owner) return false;
        const fabric::Node& other = fabric.node_of(*owner);
        return other.guid == node.guid ||
               (node.system_guid != Guid{} && other.system_guid == node.system_guid &&
                other.description != node.description);
    });
}

template <class Kind>
std::set<Kind> selectors_in(const config::Policy& policy) {
    std::set<Kind> found;
    const auto add = [&](const config::Selector& selector) {
        if (const Kind* one = std::get_if<Kind>(&selector)) found.insert(*one);
    };
    for (const config::Partition& partition : policy.partitions) {
        for (const config::Member& member : partition.mentions()) add(member.ports);
        std::ranges::for_each(partition.except, add);
    }
    return found;
}

std::string guids_of_ports(const Fabric& fabric, std::span<const PortIndex> ports) {
    std::vector<std::string> guids;
    for (const PortIndex port : ports) guids.push_back(to_string(fabric[port].guid));
    return listed(guids);
}

}  // namespace

void update(Pins& pins, std::span<const Pin> news) {
    for (const Pin& pin : news) pins[pin.port] = pin;
}

std::vector<Pin> pin_newcomers(const Fabric& fabric, const Pins& pins, const config::Policy& policy) {
    std::vector<Pin> news;
    Carriers newcomers;
    for (const PortIndex port : fabric.end_ports()) {
        const auto pin = pins.find(fabric[port].guid);
        if (pin != pins.end() && pin->second.trusted) continue;
        if (is_placeholder(fabric.node_of(port))) {
            if (pin == pins.end()) news.push_back({.port = fabric[port].guid});
        } else if (std::string name = host_name_in(fabric.node_of(port).description);
                   pin == pins.end() || pin->second.name != name) {
            newcomers[std::move(name)].push_back(port);
        }
    }
    if (newcomers.empty()) return news;

    std::map<std::string, std::vector<Pin>> pins_by_name;
    for (const auto& [port, pin] : pins) pins_by_name[pin.name].push_back(pin);
    const std::set<Guid> given_to_tenants = selectors_in<Guid>(policy);
    for (const auto& [name, ports] : newcomers) {
        const std::vector<Pin>& earlier = pins_by_name[name];
        const bool is_first = earlier.empty() && !are_unrelated(fabric, ports);
        for (const PortIndex port : ports) {
            const Guid guid = fabric[port].guid;
            // A port that is known already, by GUID, by the map or by another name, may be a tenant's by now.
            const auto known = pins.find(guid);
            const bool chosen_by_tenant =
                known != pins.end() && (given_to_tenants.contains(guid) || !known->second.name.empty() ||
                                        !fabric.node_of(port).given_name.empty());
            news.push_back(
                {guid, name, (is_first && !chosen_by_tenant) || is_of_same_hardware(fabric, port, earlier)});
        }
    }
    return news;
}

Result<std::vector<Pin>> pin_anew(std::span<const std::string> names, std::span<const Guid> ports,
                                  const Fabric& fabric, const Pins& pins) {
    const std::set<std::string> wanted{names.begin(), names.end()};
    std::vector<Pin> news;
    for (const auto& [port, pin] : pins) {
        if (pin.trusted && wanted.contains(pin.name)) news.push_back({port, pin.name, false});
    }
    for (const Guid port : ports) news.push_back({port, names.front(), true});
    if (!ports.empty()) return news;

    Carriers carriers = carriers_of_names(fabric);
    for (const std::string& name : names) {
        if (carriers[name].empty()) {
            return fail(ErrorCode::not_found, "no port on the fabric is called {}; give the GUIDs",
                        in_quotes(name));
        }
        if (are_unrelated(fabric, carriers[name])) {
            return fail(ErrorCode::ambiguous,
                        "unrelated nodes are called {}: {}; give the GUIDs that are meant", in_quotes(name),
                        guids_of_ports(fabric, carriers[name]));
        }
        for (const PortIndex port : carriers[name]) news.push_back({fabric[port].guid, name, true});
    }
    return news;
}

partition::HostDirectory namesakes_of(const Pins& pins) {
    partition::HostDirectory namesakes;
    for (const auto& [port, pin] : pins) namesakes[pin.name].push_back(port);
    return namesakes;
}

partition::HostDirectory directory_of(const Fabric& fabric, const Pins& pins,
                                      const config::NodeNames& given_names) {
    partition::HostDirectory mapped;
    for (const auto& [guid, name] : given_names) {
        std::vector<Guid>& ports = mapped[host_name_in(name)];
        const std::optional<fabric::NodeIndex> node = fabric.find_node(guid);
        if (!node) continue;
        for (const PortIndex port : fabric.ports_of(*node)) {
            if (fabric[port].is_end_port()) ports.push_back(fabric[port].guid);
        }
    }
    partition::HostDirectory pinned;
    for (const auto& [port, pin] : pins) {
        if (pin.trusted) pinned[pin.name].push_back(port);
    }
    mapped.merge(pinned);
    return mapped;
}

std::vector<Problem> name_problems(const Fabric& fabric, const partition::Intent& intent) {
    const std::set<config::HostName> names = selectors_in<config::HostName>(intent.policy);
    Carriers carriers = names.empty() ? Carriers{} : carriers_of_names(fabric);
    std::vector<std::string> unknown;
    std::vector<std::string> contested;
    std::vector<std::string> borrowed;
    for (const config::HostName& name : names) {
        const auto owners = intent.hosts.find(name.text);
        std::vector<PortIndex>& others = carriers[name.text];
        if (owners != intent.hosts.end()) {
            std::erase_if(others, [&](PortIndex port) {
                return std::ranges::count(owners->second, fabric[port].guid) > 0;
            });
        }
        if (!others.empty()) {
            (owners == intent.hosts.end() ? contested : borrowed)
                .push_back(fmt::format("{} ({})", name.text, guids_of_ports(fabric, others)));
        } else if (owners == intent.hosts.end()) {
            unknown.push_back(name.text);
        }
    }
    std::vector<Problem> problems;
    using enum Problem::Severity;
    report(
        problems,
        {"name_contested",
         "names grant nothing until `weftctl partition pin NAME` settles them, because unrelated nodes share "
         "them or a port took them later",
         error},
        contested);
    report(problems,
           {"name_borrowed",
            "ports gain nothing from names that belong to others; after a card swap, run `weftctl partition "
            "pin NAME`",
            warning},
           borrowed);
    report(problems, {"name_unknown", "the policy names hosts that have never been seen", warning}, unknown);
    return problems;
}

}  // namespace weft::policy
