// Which ports were set up by a policy that this manager does not know, and what keys that policy left them.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <unordered_set>

#include "fabric/fabric.hpp"
#include "fabric/pkey_table.hpp"
#include "sm/inventory.hpp"

namespace weft::sm {

// By end port, the keys that it can use.
using InheritedKeys = std::map<Guid, fabric::PKeyTable>;

class KeyInheritance {
public:
    // To be asked in every pass, before anything is written. It gives each port once.
    InheritedKeys take(const Inventory& inventory, const fabric::Fabric& fabric, Lid own_lid,
                       const std::function<bool(Lid manager)>& knows_policy_of);

    void doubt_own_writes() { cleared_own_ports_.emplace(); }
    // For a standby. Its master may take keys from ports before it gives them its LID.
    void note_master(bool has_known_policy) { followed_unknown_policy_ = !has_known_policy; }
    void start_afresh();

private:
    std::optional<fabric::PKeyTable> filter_of(const Inventory& inventory, PortId end_port) const;
    void note_guards_of_strangers(const Inventory& inventory, const fabric::Fabric& fabric);

    std::set<Guid> looked_at_;                                   // but they still name another manager
    std::optional<std::unordered_set<Guid>> cleared_own_ports_;  // while its own writes are in doubt
    bool followed_unknown_policy_ = false;
    // This manager shuts the switch port of a node that does not answer. That is no removal, so when the node
    // wakes, what counts is what the port held before.
    std::map<PortId, fabric::PKeyTable> filters_as_found_;
};

}  // namespace weft::sm
