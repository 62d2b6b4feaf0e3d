// The fabric for a picture: as it is now, or as an image has it.
#include "admin/changes.hpp"
#include "admin/fabric_map.hpp"
#include "admin/health.hpp"
#include "admin/routes/families.hpp"
#include "admin/scope.hpp"
#include "admin/visibility.hpp"

namespace weft::admin {
namespace {

// What the manager knows beside the snapshot and the image. A tenant gets only the kinds of its links'
// faults.
MapFacts health_for_map(const Call& call) {
    MapFacts facts{.hosts = known_hosts(call)->names_by_node(), .criteria = visible_criteria(call)};
    if (call.control == nullptr) return facts;
    const CablingCheck check =
        call.control->health().and_then(&Health::check_cabling).value_or(CablingCheck{});
    facts.is_compared = check.expected != nullptr;
    facts.faults = check.faults;
    if (tenants_keys(call.caller)) {
        for (health::CablingFault& fault : facts.faults) fault.detail.clear();
    } else {
        facts.expected = check.expected;
        facts.holds = call.control->link_holds();
    }
    return facts;
}

void go_back_to_image(MapFacts& facts) {
    const history::Image& image = *facts.image;
    facts.is_past = true;
    facts.seen = {.fabric = image.fabric, .keys = image.keys};
    if (image.routes && image.routes->is_complete) facts.routes = image.routes;
    std::erase_if(facts.holds, [&](const fabric::LinkHold& hold) { return hold.since > image.end; });
    facts.faults.clear();
    facts.is_compared = facts.expected != nullptr;
    if (!facts.is_compared) return;
    facts.faults =
        health::find_faults(*facts.expected, *image.fabric, topology::compare(*facts.expected, *image.fabric),
                            facts.holds, facts.hosts)
            .faults;
}

// A leaf is not in a tenant's excerpt while its hosts there are down, but it may well be up.
api::FabricMap describe_with_lost_cables(MapFacts facts, health::FabricPtr lost) {
    facts.expected = std::move(lost);
    api::FabricMap map = describe_map(facts);
    for (api::MapNode& node : map.nodes) {
        if (node.port_guid && !node.fault) node.absent.reset();
    }
    return map;
}

Result<OffLoop<api::FabricMap>> get_map(const Call& call, const api::GetMap& request) {
    const api::HostsAndTime& within = request.within;
    const bool is_live = within.when.is_given() ? within.when.one.image == "live" : !within.job;
    const bool needs_image = within.when.is_given() || within.hosts || within.job;
    // A standby reads neither keys nor counters. Its last image is from when it was the master.
    const bool stands_by = call.view.status().subnet.role == sm::Role::standby;
    OffLoop<Scope> scope;
    if (needs_image || (!stands_by && !call.history.images().empty()))
        scope = WEFT_TRY(scope_source(call, {within}));
    return [facts = health_for_map(call), snapshot = snapshot_source(call), lost = lost_cables_source(call),
            scope, is_live, stands_by]() mutable -> Result<api::FabricMap> {
        if (scope) {
            Scope found = WEFT_TRY(scope());
            facts.image = found.image;
            facts.chosen = std::move(found.hosts_and_routes);
        }
        if (is_live) {
            facts.seen = *snapshot();
            if (stands_by) facts.seen.keys = nullptr;
            if (health::FabricPtr cables = lost()) return describe_with_lost_cables(facts, std::move(cables));
        } else {
            go_back_to_image(facts);
        }
        return describe_map(facts);
    };
}

}  // namespace

Routes map_routes() {
    return {route<api::GetMap>(get_map)};
}

}  // namespace weft::admin
