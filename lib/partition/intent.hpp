// A policy with what its names stand for, and which ports a change of it bears on.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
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

// The partitions that may say anything of a port.
struct MemberIndex {
    PagedMap<Guid, std::vector<PKey>> by_port;  // it may go on listing one that has dropped the port
    std::set<PKey> with_keywords;
};

struct Intent {
    config::Policy policy;
    HostDirectory hosts;
    Doubts doubts;
    // The policy only repeats what the ports were found with, so a link that leads to no known port is left
    // alone.
    bool is_on_hold = false;
    std::shared_ptr<const MemberIndex> index;  // without it, every partition is looked at for every port
};

// A change that names its ports one by one.
struct MemberDelta {
    config::Policy before;  // the partitions that differ
    config::Policy after;
    std::vector<config::Selector> dropped;  // at least those that either says more of than the other
    std::vector<config::Selector> added;

    std::vector<Guid> ports(const HostDirectory& hosts) const;
};

// Nothing if the change involves a keyword, an exception or an order of steps, which can bear on any port.
std::optional<MemberDelta> member_delta(const config::Policy& before, const config::Policy& after);
// Nor if names stand for other ports, or either has no index.
std::optional<MemberDelta> member_delta(const Intent& before, const Intent& after);

// The index of `earlier` is built upon where it can be. That may be null.
Intent with_index(Intent intent, const Intent* earlier = nullptr);

// The intent's partitions that may say anything of these ports, or of a stranger.
config::Policy partitions_bearing_on(const Intent& intent, std::span<const Guid> ports);

// Both ends of each link whose keys the change may alter.
fabric::PortList links_affected(const MemberDelta& delta, const Intent& intent, const fabric::Fabric& fabric);
// Those of the ports that are on the fabric, with their peers.
fabric::PortList links_of(std::span<const Guid> ports, const fabric::Fabric& fabric);

}  // namespace weft::partition
