#include "sm/inventory_view.hpp"

#include "base/text.hpp"

namespace weft::sm {
namespace {

bool has_manager(const PortRecord& port) {
    return port.guid != Guid{} && port.info && port.info->capabilities.has(wire::Capability::is_sm);
}

}  // namespace

std::optional<election::EndPort> InventoryView::end_port_at(std::optional<PortId> id) const {
    if (!id) return std::nullopt;
    const PortRecord& port = inventory_[*id];
    return election::EndPort{port.guid, inventory_[id->node].info.type, port.info.value_or(wire::PortInfo{}),
                             inventory_.target_of(*id), port.is_locked()};
}

std::vector<Guid> InventoryView::other_sm_ports() const {
    const Guid own = inventory_[*inventory_.local_port()].guid;
    std::vector<Guid> ports;
    for (const Device* device :
         inventory_.where([](const Device& one) { return one.has_port_that(has_manager); })) {
        for (const PortRecord& port : device->ports) {
            if (has_manager(port) && port.guid != own) ports.push_back(port.guid);
        }
    }
    return ports;
}

// The answer goes back along this very path, so a forged one gains its sender nothing.
election::Origin InventoryView::origin_by_path(const wire::Mad& request) const {
    const auto envelope = request.payload<wire::SmpEnvelope>();
    const auto& path = envelope.return_path;
    std::optional<PortId> at = inventory_.local_port();
    // ReturnPath does not cover LID-routed segments.
    if (!at || envelope.directed_source != permissive_lid || envelope.directed_destination != permissive_lid)
        return {};
    for (std::size_t hop = std::min<std::size_t>(request.header().hop_count, wire::most_hops);
         hop > 0 && inventory_.relays(*at); --hop) {
        const Device& relay = inventory_[at->node];
        const std::optional<PortId> next =
            path[hop].value() < relay.ports.size() ? relay[path[hop]].far.peer : std::nullopt;
        if (!next) return {.last_known = inventory_[*at].guid};
        at = inventory_[next->node].is_switch() ? PortId{next->node, PortNumber{0}} : *next;
    }
    return {inventory_[*at].guid, inventory_[*at].guid};
}

bool InventoryView::crosses_silent_link(const wire::DirectedRoute& route) const {
    const Device* relay = &inventory_[inventory_.local_port()->node];
    for (const PortNumber exit : route.exits()) {
        if (exit.value() >= relay->ports.size()) return false;
        const PortRecord& port = (*relay)[exit];
        if (!port.far.peer) return port.hides_running_node();
        relay = &inventory_[port.far.peer->node];
    }
    return false;
}

std::string InventoryView::label_of(Guid port) const {
    const std::optional<PortId> id = inventory_.find_end_port(port);
    return id ? fmt::format("{} ({})", printable(inventory_[id->node].description), port) : to_string(port);
}

}  // namespace weft::sm
