#include "sm/plan.hpp"

#include <algorithm>

#include "fabric/changes.hpp"
#include "lids/shortage.hpp"
#include "routing/job_layout.hpp"

namespace weft::sm {
namespace {

fabric::Ports with_assigned_lids(Plan& plan, const fabric::Fabric& seen) {
    const PlanInputs& inputs = plan.inputs;
    lids::Assignment assignment = lids::with_switches_first(
        seen, lids::assign_lids(seen, inputs.assignments->leases, inputs.orders.lmc));
    plan.new_leases = std::move(assignment.new_leases);
    plan.lacks_lids = !assignment.problems.empty();
    plan.problems = std::move(assignment.problems);

    fabric::Ports ports = seen.ports();
    for (const fabric::PortIndex index : seen.end_ports()) {
        fabric::Port port = seen[index];
        port.lid = assignment.lids[index];
        port.lmc = assignment.lmcs[index];
        ports.set(index, port);
    }
    return ports;
}

void plan_lids(Plan& plan, const Plan* basis) {
    const PlanInputs& inputs = plan.inputs;
    const fabric::Fabric& seen = *inputs.seen->fabric;
    std::optional<fabric::Ports> ports;
    if (basis != nullptr && !basis->lacks_lids && basis->inputs.orders.lmc == inputs.orders.lmc)
        ports = lids::with_leased_lids(seen, *basis->fabric, inputs.assignments->leases, inputs.orders.lmc);
    if (!ports) ports = with_assigned_lids(plan, seen);
    plan.fabric = *ports == seen.ports()
                      ? inputs.seen->fabric
                      : std::make_shared<const fabric::Fabric>(seen.with(seen.nodes(), *ports));
}

// The links whose P_Keys or records may have to change. Nothing means all of them.
std::optional<fabric::PortList> links_to_plan_again(const PlanInputs& now, const Plan& basis) {
    const PlanInputs& then = basis.inputs;
    const fabric::Fabric& fabric = *now.seen->fabric;
    const std::optional<fabric::FabricDelta> delta = delta_between(*then.seen->fabric, fabric);
    const std::optional<partition::MemberDelta> members = member_delta(*then.intent, *now.intent);
    if (!delta || !members) return std::nullopt;

    fabric::PortList ports = delta->ports;
    const auto add = [&ports](const std::vector<fabric::PortIndex>& more) {
        ports.insert(ports.end(), more.begin(), more.end());
    };
    add(links_affected(*members, *now.intent, fabric));
    add(differences(*then.seen->keys, *now.seen->keys));
    add(basis.keys.ports_with_problems);
    add(partition::links_of(
        differences(then.assignments->pkey_index_history, now.assignments->pkey_index_history), fabric));
    std::ranges::set_symmetric_difference(then.seen->unread_keys, now.seen->unread_keys,
                                          std::back_inserter(ports));
    std::vector<fabric::PortId> recorded =
        differences(then.assignments->key_records, now.assignments->key_records);
    for (const auto& [id, record] : basis.key_records) recorded.push_back(id);
    for (const fabric::PortId id : recorded) {
        if (const auto port = fabric.find_port(id)) ports.push_back(*port);
    }
    return with_peers(fabric, std::move(ports));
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
        // The log that would end the hold may have to come from there.
        if (is_known && is_cut_off && fabric[port].is_listed_manager) continue;
        if (!is_known || !is_cut_off) plan.tables.set(port, std::nullopt);
        plan.tables.set(*peer, std::nullopt);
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

bool is_limited(const std::optional<fabric::PKeyTable>& table) {
    return table && table->key_for(default_partition) != default_partition.as_full();
}

void plan_partitions(Plan& plan, const Plan* basis) {
    const auto& [seen, intent, assignments, orders] = plan.inputs;
    const std::optional<fabric::PortList> changed =
        basis != nullptr ? links_to_plan_again(plan.inputs, *basis) : std::nullopt;
    const partition::Grants grants =
        resolve(*intent, *plan.fabric, changed ? *changed : all_ports(*plan.fabric));
    plan.keys = plan_keys(*plan.fabric, grants, *seen->keys, assignments->pkey_index_history,
                          changed ? basis->keys.tables : partition::PlannedTables{});
    if (intent->is_on_hold) leave_running_links(plan.keys, *seen);
    plan.key_records =
        records_for_plan(*seen, plan.keys, assignments->key_records, intent->is_on_hold, grants.scope);

    const partition::PlannedTables& tables = plan.keys.tables;
    const auto limits_any_port = [&] {
        if (!changed || basis->isolates) return std::ranges::any_of(tables, is_limited);
        return std::ranges::any_of(*changed,
                                   [&](fabric::PortIndex port) { return is_limited(tables[port]); });
    };
    plan.isolates = plan.has_tenants() || intent->is_on_hold || limits_any_port();
}

void plan_virtual_fabrics(Plan& plan, const Plan* previous, const Plan* basis) {
    const config::Policy& policy = plan.inputs.intent->policy;
    if (basis != nullptr && (basis->inputs.intent == plan.inputs.intent ||
                             differ_only_in_members(basis->inputs.intent->policy, policy))) {
        plan.virtual_fabrics = basis->virtual_fabrics;
        plan.lanes = basis->lanes;
        return;
    }
    plan.virtual_fabrics = shared_if_same(partition::virtual_fabrics_of(policy),
                                          previous != nullptr ? previous->virtual_fabrics : nullptr);
    plan.lanes = partition::plan_lanes(*plan.virtual_fabrics, policy.qos,
                                       previous != nullptr ? &previous->lanes : nullptr);
}

}  // namespace

Plan make_plan(const PlanInputs& inputs, const Plan* previous) {
    const Plan* basis = previous != nullptr && previous->inputs.seen ? previous : nullptr;
    Plan plan{.inputs = inputs};
    plan_lids(plan, basis);

    const Orders& orders = inputs.orders;
    plan.avoidance = links::plan_avoidance(*plan.fabric, with_switches_to_avoid(*plan.fabric, orders),
                                           orders.stuck_cables);
    const std::shared_ptr<const fabric::Fabric> usable = without_cables(plan.fabric, plan.avoidance.avoided);
    const routing::Routes* in_force = previous != nullptr ? &previous->routes : nullptr;
    if (orders.routes) in_force = &*orders.routes;
    const fabric::ForwardingTables* found = inputs.seen->routes.get();
    plan.routes = in_force != nullptr
                      ? routing::route_with_jobs(usable, orders.jobs, in_force)
                      : with_adopted_jobs(routing::adopt_routes(usable, *found), orders.jobs, *found);

    plan_virtual_fabrics(plan, previous, basis);
    plan_partitions(plan, basis);
    for (const auto* problems : {&plan.routes.problems, &plan.keys.problems})
        plan.problems.insert(plan.problems.end(), problems->begin(), problems->end());
    std::ranges::move(partition::qos_problems(*plan.virtual_fabrics, inputs.intent->policy.qos),
                      std::back_inserter(plan.problems));

    fabric::Snapshot seen = *inputs.seen;
    seen.routes = nullptr;
    plan.inputs.seen = std::make_shared<const fabric::Snapshot>(std::move(seen));
    plan.inputs.orders.routes.reset();
    return plan;
}

std::optional<fabric::PortList> ports_that_differ(const Plan& before, const Plan& after) {
    std::optional<fabric::FabricDelta> delta = delta_between(*before.fabric, *after.fabric);
    const auto own_lid = [](const Plan& plan) { return plan.fabric->lid_of(*plan.fabric->manager_port()); };
    if (!delta || before.isolates != after.isolates || before.lanes != after.lanes ||
        own_lid(before) != own_lid(after))
        return std::nullopt;
    std::ranges::copy(differences(before.keys.tables, after.keys.tables), std::back_inserter(delta->ports));
    return with_peers(*after.fabric, std::move(delta->ports));
}

bool asks_nothing_new(const Plan& before, const Plan& after) {
    return after.new_leases.empty() && after.key_records.empty() &&
           after.keys.changed_index_history.empty() && have_same_wiring(*before.fabric, *after.fabric) &&
           have_same_wiring(*before.routes.fabric, *after.routes.fabric) &&
           before.keys.tables == after.keys.tables && before.problems == after.problems;
}

}  // namespace weft::sm
