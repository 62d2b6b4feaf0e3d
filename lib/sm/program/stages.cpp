#include "sm/program/stages.hpp"

#include <algorithm>

#include "sm/program/activate.hpp"
#include "sm/program/lanes.hpp"
#include "sm/program/lft.hpp"
#include "sm/program/pkey_table.hpp"
#include "sm/program/port_info.hpp"

namespace weft::sm {
namespace {

using fabric::PortIndex;

// One that the plan knew to be stuck is the only path, so there is nothing to wait for.
bool routes_count_on_an_inactive_link(const Writing& writing) {
    return std::ranges::any_of(inactive_inner_links(writing), [&](PortId end) {
        return !std::ranges::binary_search(writing.plan.stuck_cables, end) &&
               !std::ranges::binary_search(writing.plan.avoidance.avoided, *writing.fabric().find_port(end));
    });
}

}  // namespace

std::vector<Guid> ports_without_planned_keys(const Writing& writing) {
    const fabric::Fabric& fabric = writing.fabric();
    std::vector<Guid> unconfirmed;
    for (const PortIndex port : fabric.end_ports()) {
        const std::optional<PortIndex> peer = fabric[port].peer;
        const bool switch_port_is_behind =
            peer && partition::is_enforcing_port(fabric, *peer) &&
            !(has_planned_keys(writing, *peer) && has_planned_settings(writing, *peer));
        if (switch_port_is_behind || !has_planned_keys(writing, port))
            unconfirmed.push_back(fabric[port].guid);
    }
    return unconfirmed;
}

Task<> write_plan(Writing& writing, Registrations& registrations, Worker& planner) {
    co_await write_own_and_port0_infos(writing);
    co_await write_pkey_tables(writing);
    co_await write_port_infos(writing);
    // A link that restarts holds up no reload, unless it is the one that every SMP crosses.
    if (!writing.restarted_links || writing.is_writable(*writing.fabric().manager_port()))
        co_await write_lanes(writing);
    if (writing.restarted_own_link) co_return;
    co_await write_idle_lfts(writing);
    // Traffic may move onto a cable only once that is Active. Otherwise mending routes is the most urgent.
    const bool routes_wait = routes_count_on_an_inactive_link(writing);
    if (!routes_wait) co_await write_running_lfts(writing, planner);
    // The old trees are the only evidence that hosts must register again, so that comes before they go.
    co_await ask_to_reregister(writing);
    co_await registrations.write(writing);
    bool may_activate = true;
    if (routes_wait) may_activate = co_await close_stale_exits(writing, planner);
    if (may_activate) co_await activate_inner_links(writing);
    // If it has not come up, the next plan goes round it.
    if (routes_wait && routes_count_on_an_inactive_link(writing)) co_return;
    if (routes_wait) co_await write_running_lfts(writing, planner);
    // Hosts come last, so that their first packets find the whole path open.
    co_await activate_host_links(writing);
}

}  // namespace weft::sm
