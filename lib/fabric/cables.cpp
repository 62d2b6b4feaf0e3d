#include "fabric/cables.hpp"

#include <algorithm>

namespace weft::fabric {

bool joins_switches(const Fabric& fabric, PortIndex end) {
    const std::optional<PortIndex> peer = fabric[end].peer;
    return peer && fabric.node_of(end).is_switch() && fabric.node_of(*peer).is_switch();
}

bool leads_to_built_in(const Fabric& fabric, PortIndex end) {
    const std::optional<PortIndex> peer = fabric[end].peer;
    if (!peer || !fabric.node_of(end).is_switch() || fabric.node_of(*peer).is_switch()) return false;
    const Guid system = fabric.node_of(end).system_guid;
    return system != Guid{} && system == fabric.node_of(*peer).system_guid;
}

std::shared_ptr<const Fabric> without_cables(std::shared_ptr<const Fabric> fabric,
                                             const std::vector<PortIndex>& cables) {
    if (cables.empty()) return fabric;
    Ports ports = fabric->ports();
    for (const PortIndex cable : cables) {
        for (const PortIndex end : {cable, *(*fabric)[cable].peer}) {
            ports.edit(end).peer.reset();
            ports.edit(end).state = wire::PortState::down;
        }
    }
    return std::make_shared<const Fabric>(fabric->with(fabric->nodes(), std::move(ports)));
}

bool has_active_link(const Fabric& fabric, NodeIndex node) {
    const auto first = fabric.ports().begin() + fabric[node].first_port.value() + 1;
    return std::any_of(first, first + fabric[node].port_count,
                       [](const Port& port) { return port.is_active(); });
}

}  // namespace weft::fabric
