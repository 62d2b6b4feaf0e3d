#include "history/excerpt.hpp"

#include <algorithm>
#include <set>

#include "fabric/builder.hpp"

namespace weft::history {
namespace {

fabric::Fabric own_ports_of(const fabric::Fabric& whole, const fabric::PKeyTables* keys,
                            const OwnsKey& owns) {
    fabric::FabricBuilder builder;
    std::set<fabric::NodeIndex> nodes;
    const auto add = [&](fabric::PortIndex port) {
        if (nodes.insert(whole[port].node).second) builder.add_node(whole.node_of(port));
        fabric::Port& copy = builder.port(whole.id_of(port)) = whole[port];
        copy.peer.reset();
    };
    const auto is_own_host = [&](fabric::PortIndex port) {
        return keys != nullptr && !whole.node_of(port).is_switch() &&
               std::ranges::any_of((*keys)[port].entries(),
                                   [&](PKey key) { return key.is_valid() && owns(key); });
    };
    for (const fabric::PortIndex port : whole.end_ports()) {
        if (!is_own_host(port)) continue;
        add(port);
        const std::optional<fabric::PortIndex> peer = whole[port].peer;
        if (!peer || !whole.node_of(*peer).is_switch()) continue;
        add(*peer);
        add(whole.end_port_of(*peer));
        builder.connect(whole.id_of(port), whole.id_of(*peer));
    }
    return builder.build();
}

// Calls `visit` with each port of the part that is up, and its place in the whole.
void for_each_port(const fabric::Fabric& part, const fabric::Fabric& whole, const auto& visit) {
    for (const fabric::PortIndex port : part.ports().indices()) {
        if (part[port].is_up()) visit(port, *whole.find_port(part.id_of(port)));
    }
}

// As for a virtual fabric's load: no other partition in which the host's membership is as high.
bool carries_only_own_traffic(const Image& whole, fabric::PortIndex port, const OwnsKey& owns) {
    const fabric::Fabric& fabric = *whole.fabric;
    const std::optional<fabric::PortIndex> host = fabric.node_of(port).is_switch() ? fabric[port].peer : port;
    if (!host || whole.readings[*host].changed_tenant) return false;
    const std::span<const PKey> keys = (*whole.keys)[*host].entries();
    const bool is_full = std::ranges::any_of(keys, [&](PKey key) { return key.is_full() && owns(key); });
    return std::ranges::none_of(keys, [&](PKey key) {
        return key.is_valid() && key.base() != default_partition && !owns(key) && (key.is_full() || !is_full);
    });
}

}  // namespace

fabric::Snapshot excerpt_of(const fabric::Snapshot& whole, const OwnsKey& owns) {
    const auto part =
        std::make_shared<const fabric::Fabric>(own_ports_of(*whole.fabric, whole.keys.get(), owns));
    fabric::PKeyTables keys(part->ports().size(), {});
    fabric::LaneMaps lane_maps(part->ports().size(), std::nullopt);
    for_each_port(*part, *whole.fabric, [&](fabric::PortIndex port, fabric::PortIndex place) {
        const std::span<const PKey> held = (*whole.keys)[place].entries();
        std::vector<PKey> shown{held.begin(), held.end()};
        std::ranges::replace_if(
            shown, [&](PKey key) { return key.base() != default_partition && !owns(key); }, PKey{});
        keys.set(port, fabric::PKeyTable{std::move(shown)});
        if (whole.lane_maps) lane_maps.set(port, (*whole.lane_maps)[place]);
    });
    fabric::VirtualFabrics tenants =
        whole.virtual_fabrics ? *whole.virtual_fabrics : fabric::VirtualFabrics{};
    std::erase_if(tenants, [&](const fabric::VirtualFabric& tenant) { return !owns(tenant.pkey); });
    return {.fabric = part,
            .keys = std::make_shared<const fabric::PKeyTables>(std::move(keys)),
            .virtual_fabrics = std::make_shared<const fabric::VirtualFabrics>(std::move(tenants)),
            .lane_maps = std::make_shared<const fabric::LaneMaps>(std::move(lane_maps))};
}

ImagePtr excerpt_of(const Image& whole, const OwnsKey& owns) {
    const fabric::Snapshot part = excerpt_of(fabric::Snapshot{.fabric = whole.fabric,
                                                              .keys = whole.keys,
                                                              .virtual_fabrics = whole.virtual_fabrics,
                                                              .lane_maps = whole.lane_maps},
                                             owns);
    const std::size_t size = part.fabric->ports().size();
    Image image{.id = whole.id,
                .start = whole.start,
                .end = whole.end,
                .interval = whole.interval,
                .sweep_duration = whole.sweep_duration,
                .fabric = part.fabric,
                .keys = part.keys,
                .virtual_fabrics = part.virtual_fabrics,
                .lane_maps = part.lane_maps,
                .merged = whole.merged,
                .damaged = whole.damaged};
    image.readings.assign(size, Reading{});
    std::vector<std::pair<fabric::PortIndex, fabric::PortIndex>> read;
    for_each_port(*part.fabric, *whole.fabric, [&](fabric::PortIndex port, fabric::PortIndex place) {
        if (carries_only_own_traffic(whole, place, owns)) {
            read.emplace_back(port, place);
        } else if ((*part.fabric)[port].peer) {
            image.readings[port].status = ReadingStatus::withheld;
        }
    });
    const auto cut = [&](const Column& column) {
        fabric::PerPort<std::uint64_t> values(size);
        for (const auto& [port, place] : read) values[port] = column[place];
        return Column{values};
    };

    for (const auto& [port, place] : read) image.readings[port] = whole.readings[place];
    for (const CounterInfo& info : all_counters) {
        image.totals[info.counter] = cut(whole.totals[info.counter]);
        image.deltas[info.counter] = cut(whole.deltas[info.counter]);
    }
    for (const PartColumns& columns : whole.parts)
        image.parts.push_back(
            {columns.part, cut(columns.totals), cut(columns.deltas), cut(columns.saturated)});
    return std::make_shared<const Image>(std::move(image));
}

}  // namespace weft::history
