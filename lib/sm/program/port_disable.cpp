#include "sm/program/port_disable.hpp"

#include <algorithm>

#include "fabric/names.hpp"
#include "links/hold_edits.hpp"
#include "sm/program/lft.hpp"

namespace weft::sm {
namespace {

using fabric::HoldKind;
using fabric::LinkHold;
using fabric::PortIndex;
using wire::PhysicalState;

std::vector<std::string> switches_behind_plan(const Writing& writing, const fabric::MulticastTables* trees) {
    std::vector<std::string> labels;
    for (const fabric::NodeIndex node : writing.fabric().switches()) {
        const Device& device = writing.device_of(writing.fabric()[node].first_port);
        const bool carries_old_routes =
            device.lft.has_assumed_blocks() && !links::dependants_of(writing.fabric(), node).empty();
        if (!has_planned_lft(writing, node) || carries_old_routes || trees == nullptr ||
            device.mft.in_place != (*trees)[node])
            labels.push_back(node_label(writing.fabric()[node]));
    }
    return labels;
}

class PortDisabler {
public:
    PortDisabler(Writing& writing, const fabric::LinkHolds& holds, std::vector<std::string> switches_behind)
        : writing_(writing),
          holds_(holds),
          traffic_has_moved_(switches_behind.empty()),
          progress_{.awaiting = std::move(switches_behind)} {}

    Task<HoldProgress> run() {
        for (const LinkHold& hold : holds_) {
            if (hold.kind == HoldKind::disabled) co_await close(hold);
            if (hold.kind == HoldKind::enabling) co_await open(hold);
        }
        co_return std::move(progress_);
    }

private:
    const fabric::Fabric& fabric() const { return writing_.fabric(); }
    Inventory& inventory() const { return writing_.access.inventory(); }

    bool is_disabled(PortIndex port) const {
        const PortRecord& record = writing_.record_of(port);
        return record.info && record.info->physical_state == PhysicalState::disabled;
    }

    bool may_close(PortIndex port) const {
        const std::optional<PortIndex> peer = fabric()[port].peer;
        // A link that came up after the plan was made may be the only path to somewhere.
        if (!peer && writing_.record_of(port).far.probe != Probe::not_needed) return false;
        if (peer && !std::ranges::binary_search(writing_.plan.avoidance.closing, std::min(port, *peer)))
            return false;
        const bool leads_to_host = peer && !fabric().node_of(*peer).is_switch();
        return traffic_has_moved_ || leads_to_host || !writing_.record_of(port).is_active();
    }

    // Only one end of a cable is ever disabled, so that to reach that one is enough to enable it again.
    Task<> close(const LinkHold& hold) {
        const std::vector<PortIndex> ports = links::visible_ports(fabric(), hold);
        if (!hold.is_whole_switch()) {
            // The end that is out of sight may be the Disabled one. Should the link come up, it is closed
            // then.
            if (ports.size() == hold.far_ends.size() && ports.size() == 1 && !fabric()[ports.front()].is_up())
                co_return;
            co_await close_nearest_of(ports);
            co_return;
        }
        for (const PortIndex port : ports) {
            std::vector<PortIndex> neighbours_end{port};
            co_await close_nearest_of(std::move(neighbours_end));
        }
    }

    Task<> close_nearest_of(std::vector<PortIndex> ends) {
        const bool has_closed_end =
            std::ranges::any_of(ends, [&](PortIndex end) { return is_disabled(end); });
        // An end that has been cabled to somewhere else is not kept down by the other any more.
        std::erase_if(ends, [&](PortIndex end) {
            const std::optional<PortIndex> peer = fabric()[end].peer;
            return is_disabled(end) || (peer ? is_disabled(*peer) : has_closed_end) || !may_close(end);
        });
        if (ends.empty()) co_return;
        // No answer comes from a port that is disabled by way of its own link, so the SMP must go round.
        for (const PortIndex end : ends) {
            const std::optional<PortId> peer = writing_.record_of(end).far.peer;
            if (peer && inventory().relays(*peer)) inventory().mark_stale(*peer);
            inventory().disconnect(fabric().id_of(end));
        }
        inventory().retrace();
        const PortIndex nearest = std::ranges::min(ends, {}, [&](PortIndex end) {
            const std::optional<DrPath>& dr_path = writing_.device_of(end).dr_path;
            return std::pair{!dr_path, dr_path ? dr_path->route.exits().size() : 0};
        });
        co_await set_physical_state(nearest, PhysicalState::disabled);
    }

    Task<> open(const LinkHold& hold) {
        const std::vector<PortIndex> ports = links::visible_ports(fabric(), hold);
        const std::size_t awaited_before = progress_.awaiting.size();
        // One end that is up, or is the Disabled one, shows that the other is not.
        const auto speaks_for_cable = [&](PortIndex port) {
            return fabric()[port].is_up() || is_disabled(port);
        };
        // A host's port is never the Disabled one.
        const auto may_be_disabled =
            static_cast<std::size_t>(std::ranges::count_if(hold.far_ends, &fabric::HeldPort::is_switch) +
                                     (hold.is_whole_switch() ? 0 : 1));
        const bool sees_enough = ports.size() >= may_be_disabled ||
                                 (!hold.is_whole_switch() && std::ranges::any_of(ports, speaks_for_cable));
        for (const PortIndex port : ports) {
            const auto keeps_it_closed = [&](const LinkHold& other) {
                return other.kind == HoldKind::disabled && other.names(fabric().id_of(port));
            };
            if (is_disabled(port) && std::ranges::none_of(holds_, keeps_it_closed))
                co_await set_physical_state(port, PhysicalState::polling);
        }
        if (sees_enough && progress_.awaiting.size() == awaited_before) progress_.finished.push_back(hold);
    }

    Task<> set_physical_state(PortIndex port, PhysicalState state) {
        const PortId id = fabric().id_of(port);
        Result<> outcome = co_await writing_.access.read_port(id);
        if (outcome) {
            wire::PortInfo wanted = as_unchanged(*writing_.record_of(port).info);
            wanted.physical_state = state;
            outcome = co_await writing_.access.write_port(id, wanted);
        }
        if (outcome && is_disabled(port) != (state == PhysicalState::disabled))
            outcome = fail(ErrorCode::refused, "it did not change its physical state");
        inventory().mark_stale(id);
        if (writing_.check(port, outcome)) {
            progress_.switched_ports = true;
        } else {
            progress_.awaiting.push_back(port_label(fabric(), port));
        }
    }

    Writing& writing_;
    const fabric::LinkHolds& holds_;
    bool traffic_has_moved_;
    HoldProgress progress_;
};

}  // namespace

Task<HoldProgress> write_physical_states(Writing& writing, const fabric::LinkHolds& holds,
                                         std::shared_ptr<const fabric::MulticastTables> trees) {
    PortDisabler disabler{writing, holds, switches_behind_plan(writing, trees.get())};
    co_return co_await disabler.run();
}

}  // namespace weft::sm
