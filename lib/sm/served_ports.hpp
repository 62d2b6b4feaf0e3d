// Which running hosts have to be sent ClientReregister, because this manager may not know what they have
// registered.
#pragma once

#include <optional>
#include <unordered_set>
#include <vector>

#include "sm/discover/inventory.hpp"

namespace weft::sm {

class ServedPorts {
public:
    // A standby is sent what the hosts register, or its takeover changes their MasterSMLID.
    void stand_by() { served_.reset(); }
    void doubt_all_but(std::unordered_set<Guid> trusted) { trusted_ = std::move(trusted); }

    // They have taken ClientReregister ahead of the first term.
    void note_asked(const std::vector<Guid>& ports) {
        if (trusted_) trusted_->insert(ports.begin(), ports.end());
    }

    // Both look only at `ports`, which has all that are not as planned.
    // Before writing. It marks for ClientReregister the Active ports that this manager was not serving, and
    // returns those that are not Active, which have lost whatever they had registered.
    std::vector<Guid> find_new_ports(Inventory& inventory, const fabric::Fabric& fabric,
                                     const fabric::PortList& ports);
    // After writing. What a port confirmed in an earlier term may have reached another.
    void note_served(const Inventory& inventory, const fabric::Fabric& fabric, const fabric::PortList& ports,
                     bool is_new_term);

private:
    std::optional<std::unordered_set<Guid>> served_;
    std::optional<std::unordered_set<Guid>> trusted_;  // in the first term
};

}  // namespace weft::sm
