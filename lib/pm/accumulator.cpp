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
            totals.note_seen(sweep.finished_wall);
            draft.add(port, totals, increments);
            for (const Increment& increment : increments) {
                if (increment.is_first && increment.amount > 0)
                    recorded.origins.push_back({id, increment.slot, increment.amount});
            }
        }
        reading.status = sample.status;
    }
    const auto is_long_gone = [&](const auto& entry) {
        return sweep.finished_wall - entry.second.seen_at() > memory_of_absent_ports;
    };
    recorded.forgot_ports = std::erase_if(port_totals_, is_long_gone) > 0;

    draft.update(image);
    previous_parts_ = sweep.parts;
    recorded.image = previous_ = std::make_shared<const history::Image>(std::move(image));
    return recorded;
}

history::Image Accumulator::blank_image(const Sweep& sweep) const {
    const auto to_milliseconds = [](WallTime time) -> WallTime {
        return std::chrono::floor<std::chrono::milliseconds>(time);
    };
    history::Image image{
        .id = next_id(previous_ ? previous_->id : history::ImageId{}, sweep.finished_wall),
        .start = to_milliseconds(sweep.wall_time_of(sweep.started)),
        .interval = sweep.interval,
        .sweep_duration = sweep.finished - sweep.started,
        .fabric = sweep.fabric,
        .readings = fabric::PerPort<history::Reading>(sweep.samples.size()),
        .keys = sweep.snapshot->keys,
        .virtual_fabrics = sweep.snapshot->virtual_fabrics,
        .lane_maps = sweep.snapshot->lane_maps,
        .managers = sweep.managers,
    };
    if (previous_) {
        image.start = std::min(image.start, previous_->end);  // the clock may have been set back
        image.totals = previous_->totals;
        image.deltas = previous_->deltas;
    }
    for (const history::Part part : sweep.parts) {
        const history::PartColumns* earlier = previous_ ? previous_->find(part) : nullptr;
        image.parts.push_back(earlier != nullptr ? *earlier : history::PartColumns{.part = part});
    }
    image.end = std::max(to_milliseconds(sweep.finished_wall), image.start + 1ms);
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
