// What the subnet manager publishes after each sweep, for everyone else to read on any thread.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "fabric/attributes.hpp"
#include "fabric/fabric.hpp"
#include "fabric/forwarding.hpp"
#include "fabric/multicast.hpp"
#include "fabric/pkey_table.hpp"
#include "fabric/virtual_fabric.hpp"
#include "wire/lanes.hpp"

namespace weft::fabric {

using LaneMaps = Paged<PortIndex, std::optional<wire::Sl2VlTable>>;

// No pointer is null, and a part that did not change is the same pointer as before. Tables are indexed as
// the fabric is.
struct Snapshot {
    std::shared_ptr<const Fabric> fabric;
    std::shared_ptr<const ForwardingTables> routes;  // all null unless this manager is master
    std::shared_ptr<const PKeyTables> keys;          // as the ports confirmed them; empty where not read
    std::uint16_t default_pkey_index = 0;            // in the manager's own table, for MADs on QP1

    std::shared_ptr<const VirtualFabrics>
        virtual_fabrics;                        // of the last plan, by key; empty before the first
    std::shared_ptr<const LaneMaps> lane_maps;  // as the ports confirmed them
    bool has_level_rules = false;               // any partition's traffic may be on any service level

    bool has_all_keys = false;           // no table that matters was left unread
    std::vector<PortIndex> unread_keys;  // those that were, in order; only the planners are told

    std::shared_ptr<const Attributes> attributes;
    std::shared_ptr<const MulticastTables> multicast;  // all null unless this manager is master

    // A new master's, from what it knew as a standby. It has no routes, and ports may be missing from it.
    bool is_provisional = false;

    std::span<const PKey> own_keys() const {
        return keys && fabric->manager_port() ? (*keys)[*fabric->manager_port()].entries()
                                              : std::span<const PKey>{};
    }

    // The lane on which a service level leaves a port. Nothing where the tables are left to the hardware.
    std::optional<wire::Lane> lane_of(PortIndex port, std::uint8_t service_level) const {
        const std::optional<wire::Sl2VlTable>& map = (*lane_maps)[port];
        return map ? std::optional{map->lanes.at(service_level)} : std::nullopt;
    }
};

}  // namespace weft::fabric
