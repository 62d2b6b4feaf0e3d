#include "sm/program/stages.hpp"

#include <algorithm>
#include <array>

#include "sm/program/activate.hpp"
#include "sm/program/lanes.hpp"
#include "sm/program/lft.hpp"
#include "sm/program/pkey_table.hpp"
#include "sm/program/port_info.hpp"

namespace weft::sm {
namespace {

using fabric::PortIndex;

// In the order of writing. A new attribute of ports goes here. ClientReregister and PortState follow the
// routes.
constexpr std::array reconcilers{&own_and_port0_info, &pkey_table, &port_info, &lanes};

// A trunk that has already failed to become Active is used only as the last path, and is not waited for.
bool routes_count_on_an_inactive_link(Writing& writing) {
    return std::ranges::any_of(inactive_trunks(writing), [&](PortId end) {
        return !std::ranges::binary_search(writing.plan.inputs.orders.stuck_cables, end) &&
               !std::ranges::binary_search(writing.plan.avoidance.avoided, *writing.fabric().find_port(end));
    });
}

}  // namespace

bool is_configured(const Writing& writing, PortIndex port) {
    return std::ranges::all_of(reconcilers, [&](const Reconciler* one) {
        return one->is_ready == nullptr || one->is_ready(writing, port);
    });
}

bool is_as_planned(const Writing& writing, PortIndex port) {
    const auto is_due = [&](const Reconciler* one) { return one->is_due(writing, port); };
    return std::ranges::none_of(reconcilers, is_due) && !is_due(&client_reregister) && !is_due(&port_state);
}

std::vector<Guid> ports_without_planned_keys(Writing& writing) {
    const fabric::Fabric& fabric = writing.fabric();
    std::vector<Guid> unconfirmed;
    for (const PortIndex port : writing.dirty_ports()) {
        if (!fabric[port].is_end_port()) continue;
        const std::optional<PortIndex> peer = fabric[port].peer;
        const bool switch_port_is_behind =
            peer && partition::is_enforcing_port(fabric, *peer) &&
            !(has_planned_keys(writing, *peer) && has_planned_settings(writing, *peer));
        if (switch_port_is_behind || !has_planned_keys(writing, port))
            unconfirmed.push_back(fabric[port].guid);
    }
    std::ranges::sort(unconfirmed);
    return unconfirmed;
}

Task<> write_plan(Writing& writing, Registrations& registrations, Worker& planner) {
    for (const Reconciler* reconciler : reconcilers) co_await reconcile(writing, *reconciler);
    if (writing.restarted_own_link) co_return;
    co_await write_idle_lfts(writing);
    // Traffic may move onto a cable only once that is Active. Otherwise mending routes is the most urgent.
    const bool routes_wait = routes_count_on_an_inactive_link(writing);
    if (!routes_wait) co_await write_running_lfts(writing, planner);
    // The old trees are the only evidence that hosts must register again, so that comes before they go.
    co_await reconcile(writing, client_reregister);
    co_await registrations.write(writing);
    bool may_activate = true;
    if (routes_wait) may_activate = co_await close_stale_exits(writing, planner);
    if (may_activate) co_await activate_trunks(writing);
    // If it has not come up, the next plan goes round it.
    if (routes_wait && routes_count_on_an_inactive_link(writing)) co_return;
    if (routes_wait) co_await write_running_lfts(writing, planner);
    // Hosts come last, so that their first packets find the whole path open.
    co_await reconcile(writing, port_state);
}

}  // namespace weft::sm
