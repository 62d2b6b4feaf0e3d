#include "fabric/link_hold.hpp"

#include <algorithm>

#include "fabric/names.hpp"

namespace weft::fabric {

std::string_view to_string(HoldKind kind) {
    switch (kind) {
        case HoldKind::drained: return "drained";
        case HoldKind::disabled: return "disabled";
        case HoldKind::enabling: return "enabling";
        case HoldKind::damped: return "damped";
        case HoldKind::flapping: break;
    }
    return "flapping";
}

std::optional<HoldKind> stored_hold_kind(std::string_view name) {
    for (const HoldKind kind : {HoldKind::drained, HoldKind::disabled, HoldKind::enabling}) {
        if (to_string(kind) == name) return kind;
    }
    return std::nullopt;
}

HeldPort HeldPort::of(const Fabric& fabric, PortIndex port) {
    return {fabric.id_of(port), fabric[fabric.end_port_of(port)].guid, port_label(fabric, port),
            fabric.node_of(port).is_switch()};
}

bool LinkHold::names(PortId id) const {
    return port.id == id || std::ranges::find(far_ends, id, &HeldPort::id) != far_ends.end();
}

bool LinkHold::covers_cable(const Fabric& fabric, PortIndex end) const {
    const auto covers_end = [&](std::optional<PortIndex> index) {
        return index && fabric.node_of(*index).is_switch() && covers(fabric.id_of(*index));
    };
    return covers_end(end) || covers_end(fabric[end].peer);
}

std::string LinkHold::label() const {
    return is_whole_switch() || far_ends.empty() ? port.name : port.name + " - " + far_ends.front().name;
}

}  // namespace weft::fabric
