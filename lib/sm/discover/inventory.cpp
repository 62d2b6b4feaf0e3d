#include "sm/discover/inventory.hpp"

#include <algorithm>
#include <utility>

namespace weft::sm {

Device* Inventory::find(Guid node) {
    const auto found = index_.find(node);
    return found == index_.end() ? nullptr : found->second;
}

std::optional<PortId> Inventory::find_end_port(Guid port_guid) const {
    const auto found = end_ports_.find(port_guid);
    return found == end_ports_.end() ? std::nullopt : std::optional{found->second};
}

std::optional<mad::Target> Inventory::target_of(PortId id) const {
    const Device& device = (*this)[id.node];
    const std::uint64_t m_key = device.end_port_of(id.number).shown_m_key();
    if (relays(id))
        return device.dr_path ? std::optional{mad::Target{device.dr_path->route, id.node, m_key}}
                              : std::nullopt;
    // A host's port can be set only by an SMP that arrives on it.
    const std::optional<PortId> relay = device[id.number].far.peer;
    if (!relay || !(*this)[relay->node].dr_path) return std::nullopt;
    const std::optional<wire::DirectedRoute> route = (*this)[relay->node].dr_path->route.then(relay->number);
    return route ? std::optional{mad::Target{*route, relay->node, m_key}} : std::nullopt;
}

Lid Inventory::own_lid() const {
    return local_port_ && (*this)[*local_port_].info ? (*this)[*local_port_].info->lid : Lid{};
}

void Inventory::distrust() {
    is_distrusted_ = true;
    on_distrust_();
}

std::string Inventory::given_name(Guid node) const {
    const auto found = given_names_->find(node);
    return found == given_names_->end() ? "" : found->second;
}

PortId Inventory::add(const wire::NodeInfo& answer) {
    const auto [entry, is_new] = devices_.try_emplace(answer.node_guid);
    Device& device = entry->second;
    if (is_new) {
        index_[answer.node_guid] = &device;
        device.info = answer;
        device.ports.resize(answer.port_count + 1);
        device.stale = device.is_switch();
    }
    const PortId end_port{answer.node_guid, device.is_switch() ? PortNumber{0} : answer.arrival_port};
    PortRecord& record = device[end_port.number];
    if (record.guid != answer.port_guid) {
        end_ports_.erase(record.guid);
        end_ports_[answer.port_guid] = end_port;
        record.guid = answer.port_guid;
        mark_stale(end_port);
    }
    return {answer.node_guid, answer.arrival_port};
}

void Inventory::add_local(const wire::NodeInfo& answer) {
    add(answer);
    local_port_ = end_ports_.at(answer.port_guid);
    dr_paths_are_current_ = false;
    (*this)[*local_port_].stale = false;
    mark_stale(*local_port_);
}

// No path leads through a host.
void Inventory::note_cabling(PortId one, PortId other) {
    if (relays(one) && relays(other)) dr_paths_are_current_ = false;
}

void Inventory::connect(PortId one, PortId other) {
    note_cabling(one, other);
    for (const auto& [near, far] : {std::pair{one, other}, std::pair{other, one}}) {
        (*this)[near].far.peer = far;
        (*this)[near].far.is_switch = (*this)[far.node].is_switch();
    }
}

void Inventory::disconnect(PortId id) {
    const std::optional<PortId> peer = (*this)[id].far.peer;
    if (!peer) return;
    note_cabling(id, *peer);
    for (const PortId end : {id, *peer}) {
        PortRecord& record = (*this)[end];
        if (relays(end)) {
            record.far.peer.reset();
            if (record.is_up()) record.far.probe = std::max(record.far.probe, Probe::from_either_end);
        } else {
            end_ports_.erase(record.guid);
            record = {};
        }
    }
}

void Inventory::mark_stale(PortId id) {
    if (relays(id)) {
        (*this)[id.node].stale = true;
    } else if ((*this)[id].guid != Guid{}) {
        (*this)[id].stale = true;
    }
}

void Inventory::note_silence(PortId id) {
    mark_stale(id);
    std::optional<Guid> relay = id.node;
    if (!relays(id)) {
        const std::optional<PortId> peer = (*this)[id].far.peer;
        relay = peer ? std::optional{peer->node} : std::nullopt;
    } else if (const std::optional<DrPath>& dr_path = (*this)[id.node].dr_path) {
        for (relay = dr_path->previous; relay; relay = (*this)[*relay].dr_path->previous)
            (*this)[*relay].stale = true;
    }
    if (relay) (*this)[*relay].stale = true;
}

bool Inventory::has_stale_relay_before(const Device& relay) const {
    for (std::optional<Guid> node = relay.dr_path->previous; node; node = (*this)[*node].dr_path->previous) {
        if ((*this)[*node].stale) return true;
    }
    return false;
}

void Inventory::retrace() {
    if (!local_port_ || std::exchange(dr_paths_are_current_, true)) return;
    for (Device* relay : reachable_relays_) relay->dr_path.reset();
    reachable_relays_ = {&(*this)[local_port_->node]};
    reachable_relays_.front()->dr_path.emplace();
    for (std::size_t visited = 0; visited < reachable_relays_.size(); ++visited) {
        const Device& relay = *reachable_relays_[visited];
        for (const PortNumber number : relay.cabled_port_numbers()) {
            const std::optional<PortId> peer = relay[number].far.peer;
            if (!peer || !relays({relay.guid(), number})) continue;
            Device& next = (*this)[peer->node];
            if (!next.is_switch() || next.dr_path) continue;
            if (const auto route = relay.dr_path->route.then(number)) {
                next.dr_path = DrPath{*route, relay.guid()};
                reachable_relays_.push_back(&next);
            }
        }
    }
    std::ranges::sort(reachable_relays_, {}, &Device::guid);
}

void Inventory::prune() {
    const auto is_known = [&](const Device& device, PortNumber number) {
        if (device.is_switch()) return device.dr_path && device.ports.front().info;
        return device[number].info && target_of({device.guid(), number});
    };
    for (auto& [guid, device] : devices_) {
        for (const PortNumber number : device.cabled_port_numbers()) {
            if (!is_known(device, number)) disconnect({guid, number});
        }
    }
    retrace();
    std::erase_if(devices_, [&](const auto& entry) {
        const Device& device = entry.second;
        const auto is_cabled = [](const PortRecord& port) { return port.far.peer.has_value(); };
        if (device.dr_path || std::ranges::any_of(device.ports, is_cabled)) return false;
        for (const PortRecord& port : device.ports) end_ports_.erase(port.guid);
        index_.erase(entry.first);
        return true;
    });
}

void Inventory::clear() {
    devices_.clear();
    index_.clear();
    end_ports_.clear();
    reachable_relays_.clear();
    local_port_.reset();
    is_distrusted_ = false;
}

}  // namespace weft::sm
