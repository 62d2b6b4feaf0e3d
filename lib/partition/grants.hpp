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

namespace weft::partition {

// Ports that get less than the policy's words would give them, since it is not sure whose they are.
struct Doubts {
    HostDirectory namesakes;           // what may be part of a host; an exception by name takes these out too
    std::vector<Guid> nameless;        // any of these may turn out to be a host that has not been seen
    std::map<Guid, Guid> on_cable_of;  // each gets no more than the port whose cable it has taken

    bool operator==(const Doubts&) const = default;
};

struct Intent {
    config::Policy policy;
    HostDirectory hosts;
    Doubts doubts;
    // The policy only repeats what the ports were found with, so a link that leads to no known port is left
    // alone.
    bool is_on_hold = false;

    bool operator==(const Intent&) const = default;
};

struct Grant {
    std::vector<PKey> keys;           // by base, the full key before the limited one
    std::vector<PKey> index0_claims;  // more than one is a conflict

    std::optional<config::Membership> membership_of(PKey partition) const;
    bool operator==(const Grant&) const = default;
};

struct Grants {
    fabric::PerPort<Grant> ports;  // empty except for end ports
    Grant stranger;                // for a node that cannot be identified: what `all` gets
    bool leaves_strangers_alone = false;
    std::vector<fabric::PortIndex> cut_by_cable;  // ports that lose keys by `on_cable_of`
    // Ports that several exclusive partitions select, and those partitions. They get none of them.
    std::map<fabric::PortIndex, std::vector<PKey>> in_two_exclusive;
    std::set<PKey> exclusive;
    std::vector<std::vector<fabric::PortIndex>> hosts;  // those of several ports, if any key is exclusive
};

// A policy that leaves out the default partition makes everyone a limited member of it. The manager's own
// port is always a full member of it, and so are the listed managers', so that a failover changes no key.
Grants resolve(const Intent& intent, const fabric::Fabric& fabric);

config::Policy with_default_partition(config::Policy policy);

// For a fabric that has never had tenants: everyone is a full member of the default partition.
config::Policy open_policy();

}  // namespace weft::partition
