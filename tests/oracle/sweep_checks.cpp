#include <fmt/format.h>

#include "fabric/changes.hpp"
#include "fabric/names.hpp"
#include "fabric/packing.hpp"
#include "oracle/oracle.hpp"
#include "routing/drafting.hpp"
#include "sm/program/lanes.hpp"
#include "sm/program/stages.hpp"
#include "sm/reporting.hpp"
#include "sm/snapshot_builder.hpp"

namespace weft::test {
namespace {

template <class Pointer>
bool point_to_the_same(const Pointer& one, const Pointer& other) {
    return one == other || (one && other && *one == *other);
}

template <class Pointers>
bool all_point_to_the_same(const Pointers& one, const Pointers& other) {
    return std::ranges::equal(
        one, other, [](const auto& left, const auto& right) { return point_to_the_same(left, right); });
}

bool are_same(const fabric::NodeAttributes& one, const fabric::NodeAttributes& other) {
    return one.info == other.info && one.description == other.description &&
           one.switch_info == other.switch_info &&
           std::ranges::equal(one.ports, other.ports, [](const auto& left, const auto& right) {
               return left.info == right.info && point_to_the_same(left.arbitration, right.arbitration);
           });
}

// A copy that shares its indices with no other, so that nothing can be worked out from a delta.
std::shared_ptr<const fabric::Fabric> unrelated(const fabric::Fabric& fabric) {
    return std::make_shared<const fabric::Fabric>(fabric.nodes(), fabric.ports(), fabric.manager_port());
}

bool finds_the_same(const fabric::Fabric& one, const fabric::Fabric& other) {
    for (const fabric::Fabric* each : {&one, &other}) {
        for (const Lid lid : each->lids()) {
            if (one.find_end_port(lid) != other.find_end_port(lid)) return false;
        }
    }
    for (const fabric::NodeIndex node : one.nodes().indices()) {
        if (one.slot_of(one[node].guid) != node) return false;
    }
    return one.switches() == other.switches() && one.end_ports() == other.end_ports() &&
           one.host_port_count() == other.host_port_count();
}

}  // namespace

void Oracle::check_snapshot(const sm::Inventory& inventory, const sm::Written& written,
                            const fabric::Snapshot& snapshot) {
    for (const sm::Inventory::Test test : inventory.tests_in_use()) {
        std::vector<const sm::Device*> scanned;
        for (const auto& [guid, device] : inventory.devices()) {
            if (test(device)) scanned.push_back(&device);
        }
        expect(inventory.where(test) == scanned, "devices for a test");
    }
    expect(finds_the_same(*snapshot.fabric, *unrelated(*snapshot.fabric)), "look-ups");

    const auto full = sm::SnapshotBuilder{inventory}.publish(inventory, {});
    const auto mine = packed(std::make_shared<const fabric::Snapshot>(snapshot));
    expect(*mine->fabric == *full->fabric, "nodes or ports");
    if (*mine->fabric != *full->fabric) return;

    expect(*mine->lane_maps == *full->lane_maps, "SL2VL tables");
    expect(std::ranges::equal(*mine->attributes, *full->attributes,
                              [](const auto& one, const auto& other) { return are_same(*one, *other); }),
           "attributes");
    for (const fabric::PortIndex port : differences(*mine->keys, *full->keys)) {
        const fabric::PortId id = mine->fabric->id_of(port);
        const bool is_taken_from_plan =
            written.plan != nullptr && !inventory[id.node].knows_keys_of(id.number);
        expect(is_taken_from_plan, "P_Key tables in the snapshot");
    }
}

void Oracle::check_unread_keys(const sm::Inventory& inventory, const fabric::Snapshot& seen) {
    const auto ids_of = [](const fabric::Snapshot& snapshot) {
        std::set<fabric::PortId> ids;
        for (const fabric::PortIndex port : snapshot.unread_keys) ids.insert(snapshot.fabric->id_of(port));
        return ids;
    };
    const auto full = sm::SnapshotBuilder{inventory}.seen();
    expect(ids_of(seen) == ids_of(*full) && seen.has_all_keys == full->has_all_keys, "unread P_Key tables");
}

void Oracle::check_plan(const sm::PlanInputs& inputs, const sm::Plan* previous, const sm::Plan& plan) {
    if (previous == nullptr) return;

    // Routes and lanes stay as they were where they can, so the full plan has those to go on from too.
    sm::Plan history{
        .routes = previous->routes, .virtual_fabrics = previous->virtual_fabrics, .lanes = previous->lanes};
    history.routes.verdict.notes.reset();
    partition::Intent intent = *inputs.intent;
    intent.index.reset();
    sm::PlanInputs plain = inputs;
    plain.intent = std::make_shared<const partition::Intent>(std::move(intent));
    const sm::Plan full = make_plan(plain, &history);

    expect(*plan.fabric == *full.fabric && plan.new_leases == full.new_leases, "LIDs");
    expect(finds_the_same(*plan.fabric, *unrelated(*plan.fabric)), "look-ups in the plan");
    compare(plan.routes, full.routes);
    expect(plan.keys.tables == full.keys.tables, "planned P_Key tables");
    expect(plan.keys.changed_index_history == full.keys.changed_index_history, "P_Key index history");
    expect(plan.key_records == full.key_records, "key records");
    expect(plan.isolates == full.isolates, "enforcement");
    expect(*plan.virtual_fabrics == *full.virtual_fabrics && plan.lanes == full.lanes, "lanes");
    compare(plan.problems, full.problems, "problems of the plan");
}

void Oracle::compare(const routing::Routes& routes, const routing::Routes& full) const {
    expect(all_point_to_the_same(*routes.tables, *full.tables), "LFTs");

    const routing::Verdict verdict = routing::check(*routes.fabric, *routes.tables);
    expect(routes.verdict.missing_routes == verdict.missing_routes &&
               routes.verdict.credit_loop.empty() == verdict.credit_loop.empty(),
           "verdicts on the routes");
    if (verdict.is_sound()) expect(routes.state->flows == full.state->flows, "flows");
}

void Oracle::check_trees(const routing::Routes& routes, const multicast::Trees& previous,
                         const multicast::Trees& trees) {
    if (!previous.graph) return;

    const auto graph = std::make_shared<const multicast::UplinkGraph>(routes.fabric, *routes.ranks,
                                                                      trees.graph->capacities());
    const multicast::Trees full = plan_trees(graph, trees.demand, previous);
    expect(all_point_to_the_same(*trees.tables, *full.tables), "MFTs");
    compare(trees.problems, full.problems, "problems of multicast");
}

void Oracle::check_dirty_ports(sm::Writing& writing) {
    const fabric::PortList& dirty = writing.dirty_ports();
    for (const fabric::PortIndex port : all_ports(writing.fabric())) {
        if (!std::ranges::binary_search(dirty, port) && !is_as_planned(writing, port))
            expect(false, fmt::format("dirty ports: {} is left out", port_label(writing.fabric(), port)));
    }
}

void Oracle::check_lane_problems(const sm::Writing& writing, std::span<const Problem> problems) {
    sm::LaneReport full;
    full.review(writing, all_ports(writing.fabric()));
    compare(problems, full.problems(writing.fabric()), "problems of lanes");
}

void Oracle::check_link_problems(const std::shared_ptr<const fabric::Fabric>& fabric, const sm::Plan& plan,
                                 std::span<const Problem> problems) {
    sm::LinkReport full;
    full.follow(fabric);
    compare(problems, full.problems(plan), "problems of links");
}

}  // namespace weft::test
