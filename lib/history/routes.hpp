// The unicast routes over the span of an image: each switch's last table, and any other exit that a LID had
// meanwhile. Immutable.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "fabric/job.hpp"
#include "fabric/snapshot.hpp"

namespace weft::history {

struct Exit {
    Lid lid;
    PortNumber port;
    auto operator<=>(const Exit&) const = default;
};

struct SwitchRoutes {
    Guid node;
    std::shared_ptr<const fabric::ForwardingTable> table;
    std::vector<Exit> former_exits;  // in order
    bool operator==(const SwitchRoutes&) const = default;
};

struct Routes {
    std::vector<SwitchRoutes> switches;  // in the order of their GUIDs
    bool is_complete = true;             // if not, the routes of a part of the span are unknown

    const SwitchRoutes* find(Guid node) const;  // or null
    bool operator==(const Routes&) const = default;
};
using RoutesPtr = std::shared_ptr<const Routes>;  // null if they are unknown

// It gives `previous` back if that has the same tables.
RoutesPtr routes_of(const fabric::Snapshot& snapshot, const RoutesPtr& previous);
RoutesPtr unite(const RoutesPtr& earlier, const RoutesPtr& later);
// The routes to the ports of `from`, by the LIDs that those have in `to`.
RoutesPtr renumbered(const RoutesPtr& routes, const fabric::Fabric& from, const fabric::Fabric& to);
fabric::ForwardingTables last_tables(const Routes& routes, const fabric::Fabric& fabric);

// Both ends of each cable between switches that a route from one of these machines to another has crossed.
// Of one that has been lost since, the end that the route left by. A machine is given by its end ports.
fabric::PortList trunks_between(const Routes& routes, const fabric::Fabric& fabric,
                                std::span<const fabric::PortList> machines);
// The same for the routes along each of its rails.
fabric::PortList trunks_of(const fabric::Job& job, const Routes& routes, const fabric::Fabric& fabric);

}  // namespace weft::history
