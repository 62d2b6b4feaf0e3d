// Which keys a policy grants to each port of a fabric.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "config/policy.hpp"
#include "fabric/fabric.hpp"

namespace weft::partition {

// The port GUIDs that each host name stands for. A name that is not here grants nothing.
using HostDirectory = std::map<std::string, std::vector<Guid>>;

// Nothing for a keyword. It refers to its arguments.
std::span<const Guid> guids_of(const config::Selector& selector, const HostDirectory& hosts);

struct Intent {
    config::Policy policy;
    HostDirectory hosts;
    HostDirectory
        namesakes;  // every port that lays claim to a name; an exception by name takes these out too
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
};

// A policy that leaves out the default partition makes everyone a limited member of it. The manager's own
// port is always a full member of it, and so are the listed managers', so that a failover changes no key.
Grants resolve(const Intent& intent, const fabric::Fabric& fabric);

config::Policy with_default_partition(config::Policy policy);

// For a fabric that has never had tenants: everyone is a full member of the default partition.
config::Policy open_policy();

}  // namespace weft::partition
