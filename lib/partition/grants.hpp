// Which keys a policy grants to each port of a fabric.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "config/policy.hpp"
#include "fabric/fabric.hpp"
#include "partition/host_directory.hpp"
#include "partition/intent.hpp"

namespace weft::partition {

struct Grant {
    std::vector<PKey> keys;           // by base, the full key before the limited one
    std::vector<PKey> index0_claims;  // more than one is a conflict

    std::optional<config::Membership> membership_of(PKey partition) const;
    bool operator==(const Grant&) const = default;
};

struct Grants {
    fabric::PortList scope;                    // the ports that were looked at
    std::vector<fabric::PortIndex> end_ports;  // those among them, in the order of their GUIDs
    Paged<fabric::PortIndex, Grant> ports;     // empty for any other
    Grant stranger;                            // for a node that cannot be identified: what `all` gets
    bool leaves_strangers_alone = false;
    std::vector<fabric::PortIndex> cut_by_cable;  // ports that lose keys by `on_cable_of`
    // Ports that several exclusive partitions select, and those partitions. They get none of them.
    std::map<fabric::PortIndex, std::vector<PKey>> in_two_exclusive;
};

// A policy that leaves out the default partition makes everyone a limited member of it. The manager's own
// port is always a full member of it, and so are the listed managers', so that a failover changes no key.
Grants resolve(const Intent& intent, const fabric::Fabric& fabric);
Grants resolve(const Intent& intent, const fabric::Fabric& fabric, fabric::PortList scope);

config::Policy with_default_partition(config::Policy policy);

// For a fabric that has never had tenants: everyone is a full member of the default partition.
config::Policy open_policy();

}  // namespace weft::partition
