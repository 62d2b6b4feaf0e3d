#include "sm/program/writing.hpp"

#include <algorithm>

#include "fabric/changes.hpp"
#include "fabric/names.hpp"
#include "sm/smp/port_order.hpp"

namespace weft::sm {

using fabric::PortIndex;

void Writing::add_dirty_ports(fabric::PortList ports, std::span<const Guid> nodes) {
    for (const Guid guid : nodes) {
        const std::optional<fabric::NodeIndex> node = fabric().find_node(guid);
        for (const PortIndex port : node ? fabric().ports_of(*node) : IdRange<PortIndex>{0, 0})
            ports.push_back(port);
    }
    std::erase_if(ports, [this](PortIndex port) {
        return !fabric().node_of(port).is_present || std::ranges::binary_search(dirty, port);
    });
    if (ports.empty()) return;
    ports.insert(ports.begin(), dirty.begin(), dirty.end());
    dirty = with_peers(fabric(), std::move(ports));
}

const fabric::PortList& Writing::dirty_ports() {
    const std::span<const Guid> edits = access.inventory().edits();
    add_dirty_ports({}, edits.subspan(std::exchange(edits_seen, edits.size())));
    return dirty;
}

bool Writing::is_writable(PortIndex port) const {
    const PortRecord& record = record_of(port);
    const std::optional<PortIndex> peer = fabric()[port].peer;
    const std::optional<PortId> planned_peer = peer ? std::optional{fabric().id_of(*peer)} : std::nullopt;
    const bool cable_in_doubt = record.far.peer != planned_peer || record.far.probe != Probe::not_needed ||
                                (peer && record_of(*peer).far.probe != Probe::not_needed);
    return record.info && !record.is_silent() && !cable_in_doubt &&
           !device_of(port).end_port_of(fabric()[port].number).is_locked() &&
           (fabric().node_of(port).is_switch() || !record.stale);
}

bool Writing::check(PortIndex port, const Result<>& outcome) {
    if (outcome) return true;
    failures.push_back(fmt::format("{}: {}", port_label(fabric(), port), outcome.error().message));
    met_silence = met_silence || outcome.error().code == ErrorCode::timeout;
    return false;
}

std::vector<PortIndex> Writing::spread(const std::vector<PortIndex>& ports) const {
    return spread_over_switches(ports, [this](PortIndex port) {
        return fabric().id_of(fabric().node_of(port).is_switch() ? port : fabric()[port].peer.value_or(port));
    });
}

}  // namespace weft::sm
