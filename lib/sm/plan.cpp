#include "sm/plan.hpp"

#include <algorithm>

#include "lids/shortage.hpp"

namespace weft::sm {
namespace {

std::shared_ptr<const fabric::Fabric> with_lids(const std::shared_ptr<const fabric::Fabric>& seen,
                                                const lids::Assignment& assignment) {
    fabric::PerPort<fabric::Port> ports = seen->ports();
    for (const fabric::PortIndex port : seen->end_ports()) {
        ports[port].lid = assignment.lids[port];
        ports[port].lmc = assignment.lmcs[port];
    }
    if (ports == seen->ports()) return seen;
    return std::make_shared<const fabric::Fabric>(seen->nodes(), std::move(ports), seen->manager_port());
}

routing::Routes plan_routes(std::shared_ptr<const fabric::Fabric> usable,
                            const fabric::ForwardingTables& found, const routing::Routes* previous) {
    if (previous == nullptr) return routing::adopt_routes(std::move(usable), found);
    return have_same_wiring(*previous->fabric, *usable) ? *previous
                                                        : routing::route(std::move(usable), previous);
}

// One whose switch port does not enforce yet is given the keys that it was found with, if those are known.
void leave_running_links(partition::KeyPlan& plan, const fabric::Snapshot& seen) {
    const fabric::Fabric& fabric = *seen.fabric;
    for (const fabric::PortIndex port : fabric.end_ports()) {
        const std::optional<fabric::PortIndex> peer = fabric[port].peer;
        if (!peer || !fabric[port].is_active()) continue;
        const bool is_known = !std::ranges::binary_search(seen.unread_keys, port) &&
                              !std::ranges::binary_search(seen.unread_keys, *peer);
        if (is_known && (!fabric[*peer].enforces_partitions || port == fabric.manager_port())) continue;
        // Left half way by the last master, it sends with a default key that its switch port drops.
        const bool is_cut_off =
            (*seen.keys)[port].key_for(default_partition) > (*seen.keys)[*peer].key_for(default_partition);
        if (!is_known || !is_cut_off) plan.tables[port].reset();
        plan.tables[*peer].reset();
    }
}

// As if they were drained. One with hosts is not: that would cost them bandwidth, and mend nothing.
fabric::LinkHolds with_switches_to_avoid(const fabric::Fabric& fabric, const Orders& orders) {
    fabric::LinkHolds holds = orders.holds;
    for (const Guid node : orders.switches_without_lft) {
        const std::optional<fabric::NodeIndex> found = fabric.find_node(node);
        if (found && links::dependants_of(fabric, *found).empty())
            holds.push_back({.port = fabric::HeldPort::of(fabric, fabric[*found].first_port)});
    }
    return holds;
}

bool limits_any_port(const partition::KeyPlan& plan) {
    return std::ranges::any_of(plan.tables, [](const std::optional<fabric::PKeyTable>& table) {
        return table && table->key_for(default_partition) != default_partition.as_full();
    });
}

}  // namespace

bool have_same_wiring(const fabric::Fabric& one, const fabric::Fabric& other) {
    const auto node_key = [](const fabric::Node& node) {
        return std::tie(node.guid, node.forwarding_capacity);
    };
    const auto port_key = [](const fabric::Port& port) {
        return std::tuple{port.node, port.guid, port.peer,
                          port.lid,  port.lmc,  port.peer ? port.rate : wire::LinkRate{}};
    };
    return std::ranges::equal(one.nodes(), other.nodes(), {}, node_key, node_key) &&
           std::ranges::equal(one.ports(), other.ports(), {}, port_key, port_key);
}

Plan make_plan(const fabric::Snapshot& seen, const partition::Intent& intent,
               const store::Assignments& assignments, const Orders& orders, const Plan* previous) {
    lids::Assignment assignment = lids::with_switches_first(
        *seen.fabric, lids::assign_lids(*seen.fabric, assignments.leases, orders.lmc));
    Plan plan{.fabric = with_lids(seen.fabric, assignment),
              .new_leases = std::move(assignment.new_leases),
              .stuck_cables = orders.stuck_cables,
              .switches_without_lft = orders.switches_without_lft};

    plan.avoidance = links::plan_avoidance(*plan.fabric, with_switches_to_avoid(*plan.fabric, orders),
                                           orders.stuck_cables);
    const routing::Routes* in_force = previous != nullptr ? &previous->routes : nullptr;
    plan.routes = plan_routes(without_cables(plan.fabric, plan.avoidance.avoided), *seen.routes,
                              orders.routes ? &*orders.routes : in_force);
    plan.keys =
        plan_keys(*plan.fabric, resolve(intent, *plan.fabric), *seen.keys, assignments.pkey_index_history);
    if (intent.is_on_hold) leave_running_links(plan.keys, seen);
    plan.key_records = records_for_plan(seen, plan.keys, assignments.key_records, intent.is_on_hold);
    plan.virtual_fabrics = partition::virtual_fabrics_of(intent.policy);
    plan.isolates = plan.virtual_fabrics.size() > 1 || intent.is_on_hold || limits_any_port(plan.keys);
    plan.lanes =
        partition::plan_lanes(plan.virtual_fabrics, previous != nullptr ? &previous->lanes : nullptr);

    for (const auto* problems : {&assignment.problems, &plan.routes.problems, &plan.keys.problems}) {
        plan.problems.insert(plan.problems.end(), problems->begin(), problems->end());
    }
    return plan;
}

}  // namespace weft::sm
