#include "pm/accumulator.hpp"

#include <algorithm>

#include "pm/column_drafts.hpp"

namespace weft::pm {
namespace {

class ImageDraft {
public:
    explicit ImageDraft(std::size_t ports) : totals_(ports), deltas_(ports), saturated_(ports) {}

    void add(fabric::PortIndex port, const PortTotals& totals, std::span<const Increment> increments) {
        for (const PortTotals::Entry& entry : totals.entries()) totals_.set(entry.slot, port, entry.total);
        for (const Increment& increment : increments) {
            if (increment.is_delta) deltas_.set(increment.slot, port, increment.amount);
            if (increment.is_lower_bound && is_part(increment.slot)) saturated_.set(increment.slot, port, 1);
        }
    }

    void update(history::Image& image) const {
        for (const history::CounterInfo& info : history::all_counters) {
            totals_.update(slot_of(info.counter), image.totals[info.counter]);
            deltas_.update(slot_of(info.counter), image.deltas[info.counter]);
        }
        for (history::PartColumns& columns : image.parts) {
            totals_.update(slot_of(columns.part), columns.totals);
            deltas_.update(slot_of(columns.part), columns.deltas);
            saturated_.update(slot_of(columns.part), columns.saturated);
        }
    }

private:
    ColumnDrafts totals_;
    ColumnDrafts deltas_;
    ColumnDrafts saturated_;
};

}  // namespace

Accumulator::Recorded Accumulator::record(const Sweep& sweep) {
    Recorded recorded;
    history::Image image = blank_image(sweep);
    ImageDraft draft{sweep.samples.size()};
    std::vector<Increment> increments;
    for (auto& [id, totals] : port_totals_) totals.absent_for += image.end - image.start;

    for (const fabric::PortIndex port : sweep.samples.indices()) {
        const Sample& sample = sweep.samples[port];
        const fabric::PortId id = sweep.fabric->id_of(port);
        history::Reading& reading = image.readings[port];
        const bool was_read = sample.status == history::ReadingStatus::ok;
        const auto found = was_read ? port_totals_.try_emplace(id).first : port_totals_.find(id);
        if (found != port_totals_.end()) {
            PortTotals& totals = found->second;
            increments.clear();
            reading = was_read ? totals.add_sample(sample, sweep.wall_time_of(sample.time), previous_parts_,
                                                   increments)
                               : totals.last_reading();
            totals.absent_for = {};
            draft.add(port, totals, increments);
            for (const Increment& increment : increments) {
                if (increment.is_first && increment.amount > 0)
                    recorded.origins.push_back({id, increment.slot, increment.amount});
            }
        }
        reading.status = sample.status;
    }
    const auto is_long_gone = [](const auto& entry) {
        return entry.second.absent_for > memory_of_absent_ports;
    };
    recorded.forgot_ports = std::erase_if(port_totals_, is_long_gone) > 0;

    draft.update(image);
    previous_parts_ = sweep.parts;
    recorded.image = previous_ = std::make_shared<const history::Image>(std::move(image));
    return recorded;
}

void Accumulator::date(history::Image& image, const Sweep& sweep) {
    const auto in_milliseconds = [&](TimePoint time) -> WallTime {
        return std::chrono::floor<std::chrono::milliseconds>(wall_time_of_zero_ + time.time_since_epoch());
    };
    const WallTime zero = sweep.wall_time_of(TimePoint{});
    const bool is_set =
        !previous_ || std::chrono::abs(zero - wall_time_of_zero_) > history::smallest_clock_step;
    if (is_set) wall_time_of_zero_ = zero;
    const TimePoint since = previous_ ? previous_finished_ : sweep.started;
    image.start = is_set ? in_milliseconds(since) : previous_->end;
    image.end = std::max(in_milliseconds(sweep.finished), image.start + 1ms);
    image.id = previous_ ? history::id_after(previous_->id, image.end - image.start)
                         : next_id(last_stored_, sweep.finished_wall);
    previous_finished_ = sweep.finished;
}

history::Image Accumulator::blank_image(const Sweep& sweep) {
    // The deltas go back to the last sweep, and so to its routes.
    const history::RoutesPtr earlier_routes =
        std::exchange(routes_, history::routes_of(*sweep.snapshot, routes_));
    history::Image image{
        .interval = sweep.interval,
        .sweep_duration = sweep.finished - sweep.started,
        .fabric = sweep.fabric,
        .readings = fabric::PerPort<history::Reading>(sweep.samples.size()),
        .keys = sweep.snapshot->keys,
        .virtual_fabrics = sweep.snapshot->virtual_fabrics,
        .lane_maps = sweep.snapshot->lane_maps,
        .routes = routes_,
        .managers = sweep.managers,
    };
    if (sweep.snapshot->has_level_rules && image.virtual_fabrics->size() > 1)
        image.former_levels = UINT16_MAX;
    date(image, sweep);
    if (previous_) {
        image.routes = unite(renumbered(earlier_routes, *previous_->fabric, *sweep.fabric), routes_);
        image.totals = previous_->totals;
        image.deltas = previous_->deltas;
    }
    for (const history::Part part : sweep.parts) {
        const history::PartColumns* earlier = previous_ ? previous_->find(part) : nullptr;
        image.parts.push_back(earlier != nullptr ? *earlier : history::PartColumns{.part = part});
    }

    return image;
}

std::string Accumulator::pack(WallTime now) const {
    Packer packer;
    packer.put(std::max<std::int64_t>(now.time_since_epoch() / 1s, 0));
    for (const auto& [port, totals] : port_totals_) {
        packer.put(port);
        totals.pack(packer, now);
    }
    return packer.take();
}

std::optional<Accumulator> Accumulator::unpack(std::string_view bytes) {
    Unpacker unpacker{bytes};
    const WallTime packed_at{std::chrono::seconds{unpacker.number(WallTime::duration::max() / 1s)}};
    Accumulator accumulator;
    while (unpacker.has_more()) {
        const fabric::PortId port = unpacker.port();
        accumulator.port_totals_.emplace_hint(accumulator.port_totals_.end(), port,
                                              PortTotals::unpack(unpacker, packed_at));
    }
    return unpacker.is_good() ? std::optional{std::move(accumulator)} : std::nullopt;
}

}  // namespace weft::pm
