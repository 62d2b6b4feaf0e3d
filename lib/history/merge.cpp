#include "history/merge.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "fabric/builder.hpp"

namespace weft::history {
namespace {

using fabric::Fabric;
using fabric::PerPort;
using fabric::PortIndex;
using FabricPtr = std::shared_ptr<const Fabric>;

// Whether the port was up, and has since gone down or away.
bool was_lost(const Fabric& earlier, PortIndex port, const Fabric& later) {
    const std::optional<PortIndex> now = later.find_port(earlier.id_of(port));
    if (!now) return earlier[port].is_up() && !later.find_node(earlier.node_of(port).guid);
    return earlier[port].is_up() && !later[*now].is_up();
}

FabricPtr unite_fabrics(const Fabric& earlier, const FabricPtr& later) {
    std::vector<PortIndex> lost;
    for (const PortIndex port : earlier.ports().indices()) {
        if (was_lost(earlier, port, *later)) lost.push_back(port);
    }
    if (lost.empty()) return later;

    fabric::FabricBuilder builder;
    const auto copy_port = [&](const Fabric& from, PortIndex index, bool keeps_cable) -> fabric::Port& {
        fabric::Port& port = builder.port(from.id_of(index)) = from[index];
        const std::optional<PortIndex> peer = std::exchange(port.peer, std::nullopt);
        if (peer && keeps_cable) builder.connect(from.id_of(index), from.id_of(*peer));
        return port;
    };
    for (const fabric::Node& node : earlier.nodes()) {
        if (!later->find_node(node.guid)) builder.add_node(node);
    }
    for (const fabric::Node& node : later->nodes()) builder.add_node(node);
    for (const PortIndex index : later->ports().indices()) copy_port(*later, index, true);
    for (const PortIndex index : lost) {
        // The far end may have a new cable by now, and the LID a new owner.
        const std::optional<PortIndex> peer = earlier[index].peer;
        fabric::Port& port = copy_port(earlier, index, peer && was_lost(earlier, *peer, *later));
        const std::optional<PortIndex> owner = later->find_end_port(port.lid);
        if (owner && later->id_of(*owner) != earlier.id_of(index)) port.lid = Lid{};
    }
    if (const auto port = later->manager_port()) builder.set_manager_port(later->id_of(*port));
    return std::make_shared<const Fabric>(builder.build());
}

// One of the two images, seen through the indices of the merged fabric.
class Side {
public:
    Side(const Image& source, const FabricPtr& merged)
        : image(source),
          is_aligned(source.fabric == merged || *source.fabric == *merged),
          places_(merged->ports().size()) {
        for (const PortIndex port : places_.indices()) {
            places_[port] = is_aligned ? port : source.fabric->find_port(merged->id_of(port));
        }
    }

    std::optional<PortIndex> place(PortIndex port) const { return places_[port]; }
    Reading reading(PortIndex port) const {
        return places_[port] ? image.readings[*places_[port]] : Reading{};
    }
    std::uint64_t value(const Column& column, PortIndex port) const {
        return places_[port] ? column[*places_[port]] : 0;
    }
    bool is_up(PortIndex port) const { return places_[port] && (*image.fabric)[*places_[port]].is_up(); }

    const Image& image;
    const bool is_aligned;

private:
    PerPort<std::optional<PortIndex>> places_;
};

Reading merge_readings(const Reading& earlier, const Reading& later) {
    const bool was_ok = earlier.status == ReadingStatus::ok;
    const bool is_ok = later.status == ReadingStatus::ok;
    Reading merged = later.has_totals() ? later : earlier;
    merged.status = was_ok || later.status == ReadingStatus::not_polled ? earlier.status : later.status;
    merged.period = earlier.period + later.period;
    merged.supported = CounterSet::from_bits(earlier.supported.bits() | later.supported.bits());
    merged.saturated = CounterSet::from_bits(earlier.saturated.bits() | later.saturated.bits());
    // A split that covers only a part of the period would give too low a rate.
    merged.splits = earlier.has_deltas() ? earlier.splits : later.splits;
    if (later.has_deltas()) merged.splits = SplitSet::from_bits(merged.splits.bits() & later.splits.bits());
    merged.is_first = earlier.is_first || later.is_first;
    merged.unexpected_clear = earlier.unexpected_clear || later.unexpected_clear;
    merged.clear_failed = earlier.clear_failed || later.clear_failed;
    merged.changed_tenant = earlier.changed_tenant || later.changed_tenant;
    merged.partly_stale = earlier.partly_stale || later.partly_stale || was_ok != is_ok;
    return merged;
}

std::uint16_t former_levels(const Image& earlier, const Image& later) {
    unsigned levels = earlier.former_levels | later.former_levels;
    if (earlier.virtual_fabrics && later.virtual_fabrics &&
        earlier.virtual_fabrics != later.virtual_fabrics) {
        std::set<std::pair<PKey, std::uint8_t>> left;
        for (const fabric::VirtualFabric& tenant : *later.virtual_fabrics)
            left.emplace(tenant.pkey, tenant.service_level);
        for (const fabric::VirtualFabric& tenant : *earlier.virtual_fabrics) {
            if (!left.contains({tenant.pkey, tenant.service_level}))
                levels |= 1U << (tenant.service_level % 16);
        }
    }
    return static_cast<std::uint16_t>(levels);
}

// Its traffic is then in the counters of two levels, each among that of others.
bool has_tenant_changed_level(const Image& earlier, const Image& later) {
    if (!earlier.virtual_fabrics || !later.virtual_fabrics ||
        earlier.virtual_fabrics == later.virtual_fabrics)
        return false;
    std::map<PKey, std::uint8_t> levels;
    for (const fabric::VirtualFabric& tenant : *earlier.virtual_fabrics)
        levels[tenant.pkey] = tenant.service_level;
    return std::ranges::any_of(*later.virtual_fabrics, [&](const fabric::VirtualFabric& tenant) {
        return levels.try_emplace(tenant.pkey, tenant.service_level).first->second != tenant.service_level;
    });
}

bool has_key_beyond(const fabric::PKeyTable& table, const fabric::PKeyTable& other) {
    return std::ranges::any_of(table.entries(),
                               [&](PKey key) { return key.is_valid() && !other.key_for(key); });
}

bool has_a_tenant(const fabric::PKeyTable& table) {
    return std::ranges::any_of(table.entries(), [](PKey key) {
        return key.is_valid() && key.is_full() && key.base() != default_partition;
    });
}

class Merger {
public:
    Merger(const Image& earlier, const Image& later)
        : fabric_(earlier.fabric == later.fabric ? later.fabric
                                                 : unite_fabrics(*earlier.fabric, later.fabric)),
          earlier_(earlier, fabric_),
          later_(later, fabric_) {}

    Image run() {
        Image image = later_.image;
        image.fabric = fabric_;
        image.readings.resize(fabric_->ports().size());
        const bool loses_splits = has_tenant_changed_level(earlier_.image, later_.image);
        for (const PortIndex port : image.readings.indices()) {
            const Reading last = later_.reading(port);
            image.readings[port] = merge_readings(earlier_.reading(port), last);
            if (loses_splits) image.readings[port].splits = {};
            if (image.readings[port].has_totals() && !last.has_totals()) only_earlier_.push_back(port);
        }
        for (const CounterInfo& info : all_counters) {
            const Counter counter = info.counter;
            image.deltas[counter] =
                combine(earlier_.image.deltas[counter], later_.image.deltas[counter], std::plus{});
            image.totals[counter] = latest(earlier_.image.totals[counter], later_.image.totals[counter]);
        }
        image.parts = merge_parts();
        image.keys = last_seen(earlier_.image.keys, later_.image.keys);
        note_changes_of_tenant(image);
        image.former_levels = former_levels(earlier_.image, later_.image);
        image.lane_maps = last_seen(earlier_.image.lane_maps, later_.image.lane_maps);
        image.routes =
            unite(renumbered(earlier_.image.routes, *earlier_.image.fabric, *fabric_), later_.image.routes);
        return image;
    }

private:
    // With more than the MADs that an idle host answers.
    bool was_in_use(PortIndex place) const {
        constexpr double least_share = 0.001;
        const Image& image = earlier_.image;
        const std::uint64_t bytes =
            std::max(image.deltas[Counter::xmit_bytes][place], image.deltas[Counter::rcv_bytes][place]);
        const auto rate = static_cast<double>((*image.fabric)[place].rate.data().bits_per_second);
        return 8 * static_cast<double>(bytes) > least_share * rate * to_seconds(image.readings[place].period);
    }

    void note_changes_of_tenant(Image& image) const {
        const auto& before = earlier_.image.keys;
        if (!before || !image.keys || before == image.keys) return;
        for (const PortIndex port : image.readings.indices()) {
            const std::optional<PortIndex> place = earlier_.place(port);
            if (!place || !(*fabric_)[port].is_end_port()) continue;
            const fabric::PKeyTable& old_keys = (*before)[*place];
            const fabric::PKeyTable& new_keys = (*image.keys)[port];
            image.readings[port].changed_tenant |=
                has_key_beyond(old_keys, new_keys) ||
                (has_key_beyond(new_keys, old_keys) && !has_a_tenant(old_keys) && was_in_use(*place));
        }
    }

    template <class Operation>
    Column combine(const Column& before, const Column& after, Operation operation) const {
        if (later_.is_aligned && before.bytes_beyond({}) == 0) return after;  // most counters stand still
        PerPort<std::uint64_t> values(fabric_->ports().size());
        for (const PortIndex port : values.indices()) {
            values[port] = operation(earlier_.value(before, port), later_.value(after, port));
        }
        return Column{values};
    }

    Column latest(const Column& before, const Column& after) const {
        if (later_.is_aligned && only_earlier_.empty()) return after;
        PerPort<std::uint64_t> values(fabric_->ports().size());
        for (const PortIndex port : values.indices()) values[port] = later_.value(after, port);
        for (const PortIndex port : only_earlier_) values[port] = earlier_.value(before, port);
        return Column{values};
    }

    std::vector<PartColumns> merge_parts() const {
        std::set<Part> all;
        for (const Side* side : {&earlier_, &later_}) {
            for (const PartColumns& columns : side->image.parts) all.insert(columns.part);
        }
        const PartColumns none;
        std::vector<PartColumns> parts;
        for (const Part part : all) {
            const PartColumns* found_before = earlier_.image.find(part);
            const PartColumns* found_after = later_.image.find(part);
            const PartColumns& before = found_before != nullptr ? *found_before : none;
            const PartColumns& after = found_after != nullptr ? *found_after : none;
            parts.push_back({.part = part,
                             .totals = found_after != nullptr
                                           ? latest(before.totals, after.totals)
                                           : combine(before.totals, none.totals, std::plus{}),
                             .deltas = combine(before.deltas, after.deltas, std::plus{}),
                             .saturated = combine(before.saturated, after.saturated, std::bit_or{})});
        }
        return parts;
    }

    // A lost port keeps the tables that it had.
    template <class Table>
    std::shared_ptr<const Table> last_seen(const std::shared_ptr<const Table>& before,
                                           const std::shared_ptr<const Table>& after) const {
        if (later_.is_aligned || !after) return after;
        Table table(fabric_->ports().size());
        for (const PortIndex port : table.indices()) {
            const bool is_lost = before && earlier_.is_up(port) && !later_.is_up(port);
            if (const auto place = (is_lost ? earlier_ : later_).place(port)) {
                table.set(port, (is_lost ? *before : *after)[*place]);
            }
        }
        return std::make_shared<const Table>(std::move(table));
    }

    FabricPtr fabric_;
    Side earlier_;
    Side later_;
    std::vector<PortIndex> only_earlier_;  // the ports whose totals the later image lacks
};

}  // namespace

ImagePtr merge(const Image& earlier, const Image& later) {
    Image image = Merger{earlier, later}.run();
    const Merged before = earlier.composition();
    const Merged after = later.composition();
    image.start = std::min(earlier.start, later.start);
    image.sweep_duration = std::max(earlier.sweep_duration, later.sweep_duration);
    image.merged = {.first = before.first,
                    .sweeps = before.sweeps + after.sweeps,
                    .covered = before.covered + after.covered,
                    .resolution = image.end - image.start};
    return std::make_shared<const Image>(std::move(image));
}

}  // namespace weft::history
