#include "topology/machines.hpp"

#include <algorithm>

#include "base/host_list.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"
#include "fabric/names.hpp"

namespace weft::topology {
namespace {

using fabric::Fabric;
using fabric::Node;
using fabric::PortIndex;

const Node& adapter_at(const Fabric& fabric, PortIndex switch_port) {
    return fabric.node_of(*fabric[switch_port].peer);
}

// Hosts describe themselves as "gpu001 mlx5_0". Factories use more words: "MT4129 ConnectX7 Mellanox ...".
std::optional<std::string> host_name_of(const Node& adapter) {
    const std::string_view name = fabric::short_name(adapter.name());
    const std::string_view rest = trim(std::string_view{adapter.name()}.substr(name.size()));
    const bool is_from_factory = adapter.given_name.empty() && rest.find(' ') != std::string_view::npos;
    const bool is_unset = name == "localhost" || name.starts_with("localhost.");
    if (is_from_factory || is_unset || !is_plain_name(name) || name.size() > longest_host_name) return {};
    return std::string{name};
}

// One machine's adapters differ in their second word. Where the whole description comes twice, it is of two
// machines, unless the hardware says otherwise or both are on one switch, where it makes no difference.
bool is_contested(const Fabric& fabric, const std::vector<PortIndex>& ports) {
    std::map<std::string_view, PortIndex> first_by_description;
    return std::ranges::any_of(ports, [&](PortIndex port) {
        const Node& adapter = adapter_at(fabric, port);
        const PortIndex first = first_by_description.emplace(adapter.description, port).first->second;
        const Node& twin = adapter_at(fabric, first);
        const bool is_one_system = adapter.system_guid != Guid{} && adapter.system_guid == twin.system_guid;
        return adapter.guid != twin.guid && !is_one_system && fabric[port].node != fabric[first].node;
    });
}

}  // namespace

Machines find_machines(const Fabric& fabric, const Levels& levels) {
    Machines machines;
    Machines::ByName claims;
    for (const fabric::NodeIndex node : fabric.switches()) {
        for (const PortIndex port : levels.host_ports(node)) {
            const Node& adapter = adapter_at(fabric, port);
            if (adapter.type != wire::NodeType::host) continue;
            if (const auto name = host_name_of(adapter)) {
                (adapter.given_name.empty() ? claims : machines.named)[*name].push_back(port);
            } else {
                machines.nameless[adapter.name()].push_back(port);
            }
        }
    }
    for (auto& [name, ports] : claims) {
        if (machines.named.contains(name)) continue;
        (is_contested(fabric, ports) ? machines.contested : machines.named)[name] = std::move(ports);
    }
    return machines;
}

}  // namespace weft::topology
