#include "sm/served_ports.hpp"

#include <utility>

namespace weft::sm {

std::vector<Guid> ServedPorts::find_new_ports(Inventory& inventory, const fabric::Fabric& fabric,
                                              const fabric::PortList& ports) {
    if (trusted_) served_ = std::exchange(trusted_, std::nullopt);
    std::vector<Guid> new_ports;
    for (const fabric::PortIndex port : ports) {
        if (!fabric[port].is_end_port()) continue;
        // A base port 0 has no state of its own, and nothing behind it that could register.
        const bool has_state = !fabric.node_of(port).is_switch() || fabric.node_of(port).enhanced_port0;
        if (has_state && !fabric[port].is_active()) new_ports.push_back(fabric[port].guid);
        const PortRecord& record = inventory[fabric.id_of(port)];
        if (served_ && !served_->contains(record.guid) && record.is_active() && !record.missed_keys)
            inventory.edit(fabric.id_of(port)).must_reregister = true;
    }
    return new_ports;
}

void ServedPorts::note_served(const Inventory& inventory, const fabric::Fabric& fabric,
                              const fabric::PortList& ports, bool is_new_term) {
    if (!served_ || is_new_term) served_.emplace();
    for (const fabric::PortIndex port : ports) {
        if (!fabric[port].is_end_port()) continue;
        const PortRecord& record = inventory[fabric.id_of(port)];
        if (record.state() >= wire::PortState::armed && !record.must_reregister && !record.missed_keys) {
            served_->insert(fabric[port].guid);
        } else {
            served_->erase(fabric[port].guid);
        }
    }
}

}  // namespace weft::sm
