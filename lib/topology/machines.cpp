#include "topology/machines.hpp"

#include <algorithm>

#include "fabric/names.hpp"

namespace weft::topology {
namespace {

using fabric::Fabric;
using fabric::Node;
using fabric::PortIndex;

const Node& adapter_at(const Fabric& fabric, PortIndex switch_port) {
    return fabric.node_of(*fabric[switch_port].peer);
}

bool names_a_host(const Node& adapter) {
    const fabric::ShownName shown = fabric::ShownName::of(adapter.name());
    return !shown.host.empty() && (!adapter.given_name.empty() || fabric::is_device_name(shown.device));
}

// One machine's adapters differ in their second word. Where the whole description comes twice, it is of two
// machines, unless the hardware says otherwise or both are on one switch, where it makes no difference. Where
// it is the name alone, they are rails.
bool is_contested(const Fabric& fabric, const std::vector<PortIndex>& ports) {
    std::map<std::string_view, PortIndex> first_by_description;
    return std::ranges::any_of(ports, [&](PortIndex port) {
        const Node& adapter = adapter_at(fabric, port);
        const PortIndex first = first_by_description.emplace(adapter.description, port).first->second;
        const Node& twin = adapter_at(fabric, first);
        const bool is_one_system = adapter.system_guid != Guid{} && adapter.system_guid == twin.system_guid;
        return adapter.guid != twin.guid && !is_one_system && fabric[port].node != fabric[first].node &&
               !fabric::ShownName::of(adapter).device.empty();
    });
}

}  // namespace

Machines find_machines(const Fabric& fabric, const Levels& levels, const fabric::HostNames& known) {
    Machines machines;
    Machines::ByName claims;
    for (const fabric::NodeIndex node : fabric.switches()) {
        for (const PortIndex port : levels.host_ports(node)) {
            const Node& adapter = adapter_at(fabric, port);
            if (adapter.type != wire::NodeType::host) continue;
            const std::string name{host_name_of(adapter, known)};
            if (adapter.given_name.empty() && known.contains(adapter.guid)) {
                (name.empty() ? machines.contested[std::string{fabric::short_name(adapter.name())}]
                              : machines.named[name])
                    .push_back(port);
            } else if (names_a_host(adapter)) {
                (adapter.given_name.empty() ? claims : machines.named)[name].push_back(port);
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
