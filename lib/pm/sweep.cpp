#include "pm/sweep.hpp"

#include <algorithm>
#include <set>

namespace weft::pm {
namespace {

std::vector<history::Part> parts_in_use(const fabric::Snapshot& snapshot) {
    using enum history::Split;
    if (!snapshot.virtual_fabrics) return {};
    std::set<std::uint8_t> levels;
    for (const fabric::VirtualFabric& each : *snapshot.virtual_fabrics) levels.insert(each.service_level);
    if (levels.size() < 2) return {};

    std::set<history::Part> parts;
    for (const std::uint8_t level : levels) {
        parts.insert({{xmit_bytes_by_level, level}, {rcv_bytes_by_level, level}});
        if (!snapshot.lane_maps) continue;
        for (const std::optional<wire::Sl2VlTable>& map : *snapshot.lane_maps) {
            if (map) parts.insert({xmit_wait_by_lane, map->lanes.at(level).value()});
        }
    }
    return {parts.begin(), parts.end()};
}

}  // namespace

const Count* Sample::find(Slot slot) const {
    const auto found = std::ranges::find(counts, slot, &Count::slot);
    return found == counts.end() ? nullptr : &*found;
}

void Sample::compact() {
    const auto is_idle = [](const Count& count) { return count.value == 0 && !is_part(count.slot); };
    for (const Count& count : counts) {
        if (is_idle(count)) zeros.insert(counter_of(count.slot));
        if (count.is_extended) extended.insert(counter_of(count.slot));
    }
    std::erase_if(counts, is_idle);
    counts.shrink_to_fit();
}

Sweep prepare_sweep(std::shared_ptr<const fabric::Snapshot> snapshot, history::Managers managers) {
    Sweep sweep{.fabric = snapshot->fabric,
                .samples = fabric::PerPort<Sample>(snapshot->fabric->ports().size()),
                .parts = parts_in_use(*snapshot),
                .managers = std::move(managers)};
    sweep.snapshot = std::move(snapshot);
    return sweep;
}

void drop_renumbered(Sweep& sweep, const fabric::Fabric& current) {
    const fabric::Fabric& swept = *sweep.fabric;
    if (&swept == &current) return;
    for (const fabric::PortIndex port : swept.ports().indices()) {
        Sample& sample = sweep.samples[port];
        if (sample.status != history::ReadingStatus::ok) continue;
        const auto owner = current.find_end_port(swept.lid_of(port));
        if (owner && current[*owner].guid != swept[swept.end_port_of(port)].guid) {
            sample.status = history::ReadingStatus::no_response;
        }
    }
}

}  // namespace weft::pm
