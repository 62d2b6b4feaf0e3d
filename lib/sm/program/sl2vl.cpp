#include "sm/program/sl2vl.hpp"

#include <algorithm>

#include "sm/program/lanes.hpp"

namespace weft::sm {
namespace {

using fabric::PortIndex;
using wire::Sl2VlTable;

bool maps_lanes(const Writing& writing, PortIndex port) {
    const PortNumber number = writing.fabric()[port].number;
    return writing.device_of(port).capabilities_of(number).has(wire::Capability::sl_mapping);
}

bool takes_wildcards(const Device& device) {
    return device.switch_info && wire::takes_lane_map_wildcards(device.switch_info->optimized_sl_to_vl) &&
           !device.workarounds.has(Workaround::wildcards);
}

// The modifiers of all the maps that lead out of this port.
std::vector<std::uint32_t> maps_into(const Device& device, PortNumber output) {
    if (!device.is_switch()) return {0};
    std::vector<std::uint32_t> modifiers;
    for (const PortNumber input : device.port_numbers())
        modifiers.push_back(Sl2VlTable::modifier(input, output));
    return modifiers;
}

// As in OpenSM, what comes into port 0 from a cable is mapped by the table of the other ports.
Sl2VlTable map_at(const Writing& writing, PortIndex port, std::uint32_t modifier) {
    const bool is_from_cable = modifier > 0 && modifier < Sl2VlTable::all_outputs;
    if (writing.plan.lanes.given.empty() || writing.fabric()[port].number != PortNumber{0} || !is_from_cable)
        return layout_of(writing, port).map;
    const unsigned count = std::max(1U, lane_count(writing.record_of(port).info->lanes_operational));
    return writing.plan.lanes.given_for(config::PortKind::switch_port, count).map;
}

// `ports` are those of one node that the modifiers cover.
Task<Result<>> write_maps(Writing& writing, std::vector<PortIndex> ports,
                          std::vector<std::uint32_t> modifiers) {
    const PortId id = writing.fabric().id_of(ports.front());
    const Sl2VlTable wanted = layout_of(writing, ports.front()).map;
    for (const PortIndex port : ports) writing.edit(port).lanes.edit().map.reset();
    for (const std::uint32_t modifier : modifiers) {
        const Sl2VlTable map = map_at(writing, ports.front(), modifier);
        const Result<Sl2VlTable> held = co_await writing.access.exchange_sl2vl(id, modifier, map);
        if (!held) co_return fail(held.error());
        if (*held != map) co_return fail(ErrorCode::refused, "it did not keep its SL-to-VL table");
    }
    for (const PortIndex port : ports) writing.edit(port).lanes.edit().map = wanted;
    co_return Result<>{};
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
        writing.edit_device_of(ports.front())
            .workarounds.note(Workaround::wildcards, {}, written.error().message);
        co_return false;
    }
    writing.check(ports.front(), written);
    co_return true;
}

}  // namespace

bool has_planned_sl2vl(const Writing& writing, PortIndex port) {
    return !maps_lanes(writing, port) || writing.record_of(port).lanes->map == layout_of(writing, port).map;
}

Task<Result<>> look_for_planned_sl2vl(Writing& writing, PortIndex port) {
    const PortId id = writing.fabric().id_of(port);
    const Sl2VlTable wanted = layout_of(writing, port).map;
    std::vector<std::uint32_t> modifiers = maps_into(writing.device_of(port), id.number);
    // One Set writes all the inputs of such a switch, so one of them speaks for the rest.
    if (takes_wildcards(writing.device_of(port))) modifiers.resize(1);
    for (const std::uint32_t modifier : modifiers) {
        const Result<Sl2VlTable> held = co_await writing.access.exchange_sl2vl(id, modifier, std::nullopt);
        if (!held && !is_refusal(held)) co_return fail(held.error());
        if (held != map_at(writing, port, modifier)) co_return Result<>{};
    }
    writing.edit(port).lanes.edit().map = wanted;
    co_return Result<>{};
}

Task<> write_sl2vl(Writing& writing, std::vector<PortIndex> ports) {
    const Device& device = writing.device_of(ports.front());
    if (takes_wildcards(device) && one_map_serves(writing, ports)) {
        const bool is_done = co_await write_maps_with_wildcard(
            writing, ports, Sl2VlTable::all_inputs | Sl2VlTable::all_outputs);
        if (is_done) co_return;
    }
    for (const PortIndex port : ports) {
        if (!writing.is_writable(port)) continue;
        const PortNumber output = writing.fabric()[port].number;
        const std::vector<PortIndex> alone{port};
        if (takes_wildcards(device)) {
            const bool is_done =
                co_await write_maps_with_wildcard(writing, alone, Sl2VlTable::all_inputs | output.value());
            if (is_done) continue;
        }
        const Result<> written = co_await write_maps(writing, alone, maps_into(device, output));
        check_lanes(writing, port, written);
    }
}

}  // namespace weft::sm
