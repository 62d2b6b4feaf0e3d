#include "sm/program/lanes.hpp"

#include <algorithm>
#include <map>

#include "base/task_group.hpp"
#include "fabric/names.hpp"
#include "sm/program/port_info.hpp"
#include "sm/program/sl2vl.hpp"
#include "sm/program/vlarb.hpp"

namespace weft::sm {
namespace {

using fabric::PortIndex;
using Part = wire::VlArbBlock::Part;

// A VL without an arbitration entry holds its packets for good, so while service levels move, every lane has
// one.
Task<> prepare_lanes(Writing& writing, PortIndex port, std::vector<PortIndex>& prepared) {
    PortRecord& record = writing.edit(port);
    record.lanes.edit().is_managed = true;
    Result<> outcome;
    if (is_running(record) && !record.lanes->map && !has_planned_sl2vl(writing, port))
        outcome = co_await look_for_planned_sl2vl(writing, port);
    if (outcome && is_running(record) && !has_planned_sl2vl(writing, port)) {
        const partition::LaneShares even = partition::even_shares(usable_lanes(*record.info));
        outcome = co_await write_vlarb_shares(writing, port, even);
    }
    if (check_lanes(writing, port, outcome)) prepared.push_back(port);
}

bool are_lanes_due(const Writing& writing, PortIndex port) {
    return !has_planned_lanes(writing, port);
}

Task<> write_lanes(Writing& writing, fabric::PortList ports) {
    // A link that restarts holds up no reload, unless it is the one that every SMP crosses.
    if (writing.restarted_links && !writing.is_writable(*writing.fabric().manager_port())) co_return;
    // The settings fix how many lanes there are, and carry the mark.
    std::erase_if(ports, [&](PortIndex port) {
        return !writing.is_writable(port) || !has_planned_settings(writing, port);
    });
    if (ports.empty()) co_return;
    ports = writing.spread(ports);

    std::vector<PortIndex> prepared;
    const auto prepare = [&](PortIndex port) { return prepare_lanes(writing, port, prepared); };
    co_await for_each_concurrently(ports, task_width, prepare);

    std::map<fabric::NodeIndex, std::vector<PortIndex>> to_map;
    for (const PortIndex port : prepared) {
        if (!has_planned_sl2vl(writing, port)) to_map[writing.fabric()[port].node].push_back(port);
    }
    const auto map = [&](const auto& node) { return write_sl2vl(writing, node.second); };
    co_await for_each_concurrently(to_map, task_width, map);

    const auto finish = [&](PortIndex port) { return write_vlarb(writing, port); };
    co_await for_each_concurrently(prepared, task_width, finish);

    if (writing.plan.lanes.in_use) co_return;
    // These reset VLHighLimit, which marked the tables as Weft's.
    co_await reconcile(writing, own_and_port0_info);
    co_await reconcile(writing, port_info);
}

}  // namespace

// A switch's port 0 sends packets of its own only if it is enhanced.
bool has_lane_tables(const Writing& writing, PortIndex port) {
    return writing.fabric()[port].is_up() && writing.record_of(port).is_up() &&
           (writing.fabric()[port].number != PortNumber{0} || writing.fabric().node_of(port).enhanced_port0);
}

const partition::LaneLayout& layout_of(const Writing& writing, PortIndex port) {
    return layout_for(writing.plan.lanes, writing.fabric(), port, *writing.record_of(port).info);
}

bool check_lanes(Writing& writing, PortIndex port, const Result<>& outcome) {
    if (!is_refusal(outcome)) return writing.check(port, outcome);
    writing.note(Workaround::lanes, port, outcome.error().message);
    return false;
}

bool has_planned_lanes(const Writing& writing, PortIndex port) {
    if (!has_lane_tables(writing, port) || writing.has(Workaround::lanes, port)) return true;
    const PortRecord& record = writing.record_of(port);
    const bool was_managed =
        record.lanes->is_managed || record.info->high_priority_limit == managed_lanes_mark;
    if (!writing.plan.lanes.in_use && !was_managed) return true;
    return has_planned_sl2vl(writing, port) && has_planned_vlarb(writing, port);
}

std::vector<std::string> ports_without_planned_lanes(Writing& writing) {
    std::vector<std::string> labels;
    for (const PortIndex port : due_ports(writing, lanes))
        labels.push_back(port_label(writing.fabric(), port));
    return labels;
}

std::uint8_t planned_high_priority_limit(const Writing& writing, PortIndex port) {
    const wire::PortInfo& info = *writing.record_of(port).info;
    if (!has_lane_tables(writing, port) || !arbitrates(info)) return info.high_priority_limit;
    if (const auto& given = layout_of(writing, port).given) return given->high_limit;
    if (writing.plan.lanes.in_use) return managed_lanes_mark;
    const bool is_put_right =
        info.high_priority_limit == managed_lanes_mark && has_planned_lanes(writing, port);
    return is_put_right ? 0 : info.high_priority_limit;
}

const Reconciler lanes{are_lanes_due, write_lanes, has_planned_lanes};

void LaneReport::review(const Writing& writing, const fabric::PortList& ports) {
    constexpr double tolerated_shortfall = 0.05;
    if (!writing.plan.lanes.in_use || !writing.plan.lanes.given.empty()) {
        *this = {};
        return;
    }
    std::map<std::pair<std::size_t, std::size_t>, bool> falls_short;  // by lanes and entries
    for (const PortIndex port : ports) {
        crowded_.erase(port);
        coarse_.erase(port);
        if (!writing.fabric()[port].peer || !has_lane_tables(writing, port)) continue;
        const wire::PortInfo& info = *writing.record_of(port).info;
        const partition::LaneLayout& layout = layout_of(writing, port);
        if (layout.is_crowded) crowded_.insert(port);

        const std::size_t entries = capacity_of(info, Part::low_first);
        const auto [verdict, is_new] = falls_short.try_emplace({usable_lanes(info), entries});
        if (is_new) verdict->second = partition::shortfall(layout.shares, entries) > tolerated_shortfall;
        if (verdict->second) coarse_.insert(port);
    }
}

std::vector<Problem> LaneReport::problems(const fabric::Fabric& fabric) const {
    const auto label = [&](PortIndex port) { return port_label(fabric, port); };
    std::vector<Problem> problems;
    report(
        problems,
        {"lanes_shared", "service levels share VLs on ports that have too few", Problem::Severity::warning},
        crowded_, label);
    report(problems,
           {"bandwidth_inexact",
            "arbitration tables are too short to give each lane its bandwidth on these ports",
            Problem::Severity::warning},
           coarse_, label);
    return problems;
}

}  // namespace weft::sm
