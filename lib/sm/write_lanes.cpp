#include <algorithm>
#include <map>

#include "base/task_group.hpp"
#include "fabric/names.hpp"
#include "sm/writing.hpp"

namespace weft::sm {
namespace {

using fabric::PortIndex;
using wire::ArbitrationBlock;
using wire::LaneMap;
using Part = ArbitrationBlock::Part;

// A switch's port 0 sends packets of its own only if it is enhanced.
bool has_lane_tables(const Writing& writing, PortIndex port) {
    return writing.fabric()[port].is_up() && writing.record_of(port).is_up() &&
           (writing.fabric()[port].number != PortNumber{0} || writing.fabric().node_of(port).enhanced_port0);
}

bool maps_lanes(const Writing& writing, PortIndex port) {
    const PortNumber number = writing.fabric()[port].number;
    return writing.device_of(port).capabilities_of(number).has(wire::Capability::sl_mapping);
}

const partition::LaneLayout& layout_of(const Writing& writing, PortIndex port) {
    return writing.plan.lanes.for_lanes(usable_lanes(*writing.record_of(port).info));
}

bool has_planned_map(const Writing& writing, PortIndex port) {
    return !maps_lanes(writing, port) || writing.record_of(port).lanes.map == layout_of(writing, port).map;
}

bool takes_wildcards(const Device& device) {
    return device.switch_info && wire::takes_lane_map_wildcards(device.switch_info->optimized_sl_to_vl) &&
           !device.workarounds.has(Workaround::wildcards);
}

// A port that refuses keeps the tables that it has, and its link comes up all the same.
bool check_lanes(Writing& writing, PortIndex port, const Result<>& outcome) {
    if (!is_refusal(outcome)) return writing.check(port, outcome);
    writing.note(Workaround::lanes, port, outcome.error().message);
    return false;
}

// A running port is read before it is written, so that a restart sends no Set. A new one is just written.
bool is_running(const PortRecord& record) {
    return record.state() > wire::PortState::init;
}

// The modifiers of all the maps that lead out of this port.
std::vector<std::uint32_t> maps_into(const Device& device, PortNumber output) {
    if (!device.is_switch()) return {0};
    std::vector<std::uint32_t> modifiers;
    for (const PortNumber input : device.port_numbers())
        modifiers.push_back(LaneMap::modifier(input, output));
    return modifiers;
}

Task<Result<>> look_for_planned_map(Writing& writing, PortIndex port) {
    const PortId id = writing.fabric().id_of(port);
    const LaneMap wanted = layout_of(writing, port).map;
    std::vector<std::uint32_t> modifiers = maps_into(writing.device_of(port), id.number);
    // One Set writes all the inputs of such a switch, so one of them speaks for the rest.
    if (takes_wildcards(writing.device_of(port))) modifiers.resize(1);
    for (const std::uint32_t modifier : modifiers) {
        const Result<LaneMap> held = co_await writing.access.exchange_lane_map(id, modifier, std::nullopt);
        if (!held && !is_refusal(held)) co_return fail(held.error());
        if (held != wanted) co_return Result<>{};
    }
    writing.record_of(port).lanes.map = wanted;
    co_return Result<>{};
}

// `ports` are those of one node that the modifiers cover.
Task<Result<>> write_maps(Writing& writing, std::vector<PortIndex> ports,
                          std::vector<std::uint32_t> modifiers) {
    const PortId id = writing.fabric().id_of(ports.front());
    const LaneMap wanted = layout_of(writing, ports.front()).map;
    for (const PortIndex port : ports) writing.record_of(port).lanes.map.reset();
    for (const std::uint32_t modifier : modifiers) {
        const Result<LaneMap> held = co_await writing.access.exchange_lane_map(id, modifier, wanted);
        if (!held) co_return fail(held.error());
        if (*held != wanted) co_return fail(ErrorCode::refused, "it did not keep its SL-to-VL table");
    }
    for (const PortIndex port : ports) writing.record_of(port).lanes.map = wanted;
    co_return Result<>{};
}

// Entries past the port's capacity are undefined, and so is the lane of one that has no weight.
bool arbitrate_alike(const ArbitrationBlock& one, const ArbitrationBlock& other, std::size_t capacity) {
    const auto effect = [](wire::Turn turn) { return turn.weight > 0 ? turn : wire::Turn{}; };
    return std::ranges::equal(std::span{one.turns}.first(capacity), std::span{other.turns}.first(capacity),
                              {}, effect, effect);
}

Task<Result<>> write_arbitration(Writing& writing, PortIndex port, Part part, ArbitrationBlock wanted,
                                 bool look_first) {
    const PortId id = writing.fabric().id_of(port);
    const std::size_t capacity = capacity_of(*writing.record_of(port).info, part);
    if (capacity == 0) co_return Result<>{};
    if (look_first) {
        const auto held = co_await writing.access.exchange_arbitration(id, part, std::nullopt);
        if (!held && !is_refusal(held)) co_return fail(held.error());
        if (held && arbitrate_alike(*held, wanted, capacity)) co_return Result<>{};
    }
    const auto held = co_await writing.access.exchange_arbitration(id, part, wanted);
    if (!held) co_return fail(held.error());
    if (arbitrate_alike(*held, wanted, capacity)) co_return Result<>{};
    co_return fail(ErrorCode::refused, "it did not keep its VL arbitration table");
}

Task<Result<>> write_shares(Writing& writing, PortIndex port, partition::LaneShares shares) {
    PortRecord& record = writing.record_of(port);
    if (!arbitrates(*record.info)) co_return Result<>{};
    const std::size_t capacity = capacity_of(*record.info, Part::low_first);
    const ArbitrationBlock wanted = partition::arbitrate(shares, capacity);
    const std::optional<partition::LaneShares> before = std::exchange(record.lanes.shares, std::nullopt);
    if (!before || partition::arbitrate(*before, capacity) != wanted) {
        const bool look_first = !before && is_running(record);
        const Result<> written =
            co_await write_arbitration(writing, port, Part::low_first, wanted, look_first);
        if (!written) co_return written;
    }
    record.lanes.shares = shares;
    co_return Result<>{};
}

// A lane without a turn holds its packets for good, so while service levels move, every lane has one.
Task<> prepare_lanes(Writing& writing, PortIndex port, std::vector<PortIndex>& prepared) {
    PortRecord& record = writing.record_of(port);
    record.lanes.is_managed = true;
    Result<> outcome;
    if (is_running(record) && !record.lanes.map && maps_lanes(writing, port)) {
        outcome = co_await look_for_planned_map(writing, port);
    }
    if (outcome && is_running(record) && !has_planned_map(writing, port)) {
        const partition::LaneShares even = partition::even_shares(usable_lanes(*record.info));
        outcome = co_await write_shares(writing, port, even);
    }
    if (check_lanes(writing, port, outcome)) prepared.push_back(port);
}

// The one Set for a whole switch must not give any port a map that is not its own, even for a moment.
bool one_map_serves(const Writing& writing, const std::vector<PortIndex>& ports) {
    std::size_t outputs = 0;
    for (const PortIndex port : writing.fabric().ports_of(writing.fabric()[ports.front()].node)) {
        if (has_lane_tables(writing, port)) ++outputs;
    }
    return outputs == ports.size() && std::ranges::all_of(ports, [&](PortIndex port) {
               return layout_of(writing, port).map == layout_of(writing, ports.front()).map;
           });
}

// False if the switch refuses wildcards.
Task<bool> write_maps_with_wildcard(Writing& writing, std::vector<PortIndex> ports, std::uint32_t modifier) {
    const std::vector<std::uint32_t> modifiers{modifier};
    const Result<> written = co_await write_maps(writing, ports, modifiers);
    if (is_refusal(written)) {
        writing.device_of(ports.front()).workarounds.note(Workaround::wildcards, {}, written.error().message);
        co_return false;
    }
    writing.check(ports.front(), written);
    co_return true;
}

Task<> write_maps_of_node(Writing& writing, std::vector<PortIndex> ports) {
    const Device& device = writing.device_of(ports.front());
    if (takes_wildcards(device) && one_map_serves(writing, ports)) {
        const bool is_done =
            co_await write_maps_with_wildcard(writing, ports, LaneMap::all_inputs | LaneMap::all_outputs);
        if (is_done) co_return;
    }
    for (const PortIndex port : ports) {
        if (!writing.is_writable(port)) continue;
        const PortNumber output = writing.fabric()[port].number;
        const std::vector<PortIndex> alone{port};
        if (takes_wildcards(device)) {
            const bool is_done =
                co_await write_maps_with_wildcard(writing, alone, LaneMap::all_inputs | output.value());
            if (is_done) continue;
        }
        const Result<> written = co_await write_maps(writing, alone, maps_into(device, output));
        check_lanes(writing, port, written);
    }
}

// The other blocks are emptied last, since lane 0 may have had its only turn there.
Task<> finish_lanes(Writing& writing, PortIndex port) {
    PortRecord& record = writing.record_of(port);
    if (!has_planned_map(writing, port) || !arbitrates(*record.info)) co_return;
    Result<> outcome = co_await write_shares(writing, port, layout_of(writing, port).shares);
    static constexpr std::array other_blocks{Part::low_second, Part::high_first, Part::high_second};
    for (const Part part : other_blocks) {
        if (!outcome || record.lanes.other_blocks_are_empty) break;
        const ArbitrationBlock empty;
        outcome = co_await write_arbitration(writing, port, part, empty, is_running(record));
    }
    if (check_lanes(writing, port, outcome)) record.lanes.other_blocks_are_empty = true;
}

}  // namespace

bool has_planned_lanes(const Writing& writing, PortIndex port) {
    if (!has_lane_tables(writing, port) || writing.has(Workaround::lanes, port)) return true;
    const PortRecord& record = writing.record_of(port);
    const bool was_managed =
        record.lanes.is_managed || record.info->high_priority_limit == managed_lanes_mark;
    if (!writing.plan.lanes.in_use && !was_managed) return true;
    return has_planned_map(writing, port) &&
           (!arbitrates(*record.info) ||
            (record.lanes.shares == layout_of(writing, port).shares && record.lanes.other_blocks_are_empty));
}

std::vector<std::string> ports_without_planned_lanes(const Writing& writing) {
    std::vector<std::string> labels;
    for (const PortIndex port : writing.fabric().ports().indices()) {
        if (!has_planned_lanes(writing, port)) labels.push_back(port_label(writing.fabric(), port));
    }
    return labels;
}

std::uint8_t planned_high_priority_limit(const Writing& writing, PortIndex port) {
    const wire::PortInfo& info = *writing.record_of(port).info;
    if (!has_lane_tables(writing, port) || !arbitrates(info)) return info.high_priority_limit;
    if (writing.plan.lanes.in_use) return managed_lanes_mark;
    const bool is_put_right =
        info.high_priority_limit == managed_lanes_mark && has_planned_lanes(writing, port);
    return is_put_right ? 0 : info.high_priority_limit;
}

Task<> write_lanes(Writing& writing) {
    std::vector<PortIndex> ports;
    for (const PortIndex port : writing.fabric().ports().indices()) {
        // The settings fix how many lanes there are, and carry the mark.
        if (!has_planned_lanes(writing, port) && writing.is_writable(port) &&
            has_planned_settings(writing, port))
            ports.push_back(port);
    }
    if (ports.empty()) co_return;
    ports = writing.spread(ports);

    std::vector<PortIndex> prepared;
    const auto prepare = [&](PortIndex port) { return prepare_lanes(writing, port, prepared); };
    co_await for_each_concurrently(ports, task_width, prepare);

    std::map<fabric::NodeIndex, std::vector<PortIndex>> to_map;
    for (const PortIndex port : prepared) {
        if (!has_planned_map(writing, port)) to_map[writing.fabric()[port].node].push_back(port);
    }
    const auto map = [&](const auto& node) { return write_maps_of_node(writing, node.second); };
    co_await for_each_concurrently(to_map, task_width, map);

    const auto finish = [&](PortIndex port) { return finish_lanes(writing, port); };
    co_await for_each_concurrently(prepared, task_width, finish);

    if (writing.plan.lanes.in_use) co_return;
    // These take the marks off.
    co_await write_master_sm_lids(writing);
    co_await write_port_settings(writing);
}

std::vector<Problem> lane_problems(const Writing& writing) {
    constexpr double tolerated_shortfall = 0.05;
    if (!writing.plan.lanes.in_use) return {};
    std::map<std::pair<std::size_t, std::size_t>, bool> falls_short;  // by lanes and entries
    std::vector<std::string> crowded;
    std::vector<std::string> coarse;
    for (const PortIndex port : writing.fabric().ports().indices()) {
        if (!writing.fabric()[port].peer || !has_lane_tables(writing, port)) continue;
        const wire::PortInfo& info = *writing.record_of(port).info;
        const partition::LaneLayout& layout = layout_of(writing, port);
        if (layout.is_crowded) crowded.push_back(port_label(writing.fabric(), port));

        const std::size_t entries = capacity_of(info, Part::low_first);
        const auto [verdict, is_new] = falls_short.try_emplace({usable_lanes(info), entries});
        if (is_new) verdict->second = partition::shortfall(layout.shares, entries) > tolerated_shortfall;
        if (verdict->second) coarse.push_back(port_label(writing.fabric(), port));
    }
    std::vector<Problem> problems;
    report(
        problems,
        {"lanes_shared", "service levels share lanes on ports that have too few", Problem::Severity::warning},
        crowded);
    report(problems,
           {"bandwidth_inexact",
            "arbitration tables are too short to give each lane its bandwidth on these ports",
            Problem::Severity::warning},
           coarse);
    return problems;
}

}  // namespace weft::sm
