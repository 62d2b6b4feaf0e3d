#include "pm/ledger.hpp"

#include <algorithm>
#include <limits>
#include <vector>

namespace weft::pm {
namespace {

using history::all_counters;
using history::CounterInfo;
using history::PerCounter;
using history::Reading;
using history::ReadingStatus;

constexpr std::uint64_t largest_total = std::numeric_limits<std::uint64_t>::max();

std::uint64_t in_units(std::uint64_t counts, const CounterInfo& info) {
    return counts > largest_total / info.units_per_count() ? largest_total : counts * info.units_per_count();
}

// Rows in, columns out. Most error counters are zero everywhere, and never get an array.
class ColumnDrafts {
public:
    explicit ColumnDrafts(std::size_t port_count) : port_count_(port_count) {}

    void set_row(fabric::PortIndex port, const PerCounter<std::uint64_t>& row) {
        for (const CounterInfo& info : all_counters) {
            if (row[info.counter] == 0) continue;
            if (drafts_[info.counter].empty()) drafts_[info.counter].resize(port_count_);
            drafts_[info.counter][port] = row[info.counter];
        }
    }

    // The columns come in as the previous image's, to share what has not changed.
    void update(PerCounter<history::Column>& columns) const {
        for (const CounterInfo& info : all_counters) {
            columns[info.counter] = history::Column{drafts_[info.counter], columns[info.counter]};
        }
    }

private:
    std::size_t port_count_;
    PerCounter<fabric::PerPort<std::uint64_t>> drafts_;
};

}  // namespace

Reading Ledger::Account::post(const Sample& sample, Counts& deltas) {
    Reading reading{.saturated = sample.saturated,
                    .is_first = supported.empty(),
                    .clear_failed = !sample.maybe_cleared.empty()};
    if (!reading.is_first) reading.period = sample.time - read_at;

    for (const CounterInfo& info : all_counters) {
        const history::Counter counter = info.counter;
        if (!sample.supported.contains(counter)) continue;
        const std::uint64_t value = sample.values[counter];
        if (!supported.contains(counter)) {
            totals[counter] = std::max(totals[counter], in_units(value, info));
        } else if (extended.contains(counter) == sample.extended.contains(counter)) {
            const bool fell = value < baselines[counter];
            if (fell && !maybe_cleared.contains(counter)) reading.unexpected_clear = true;
            const std::uint64_t gained = in_units(fell ? value : value - baselines[counter], info);
            deltas[counter] = std::min(gained, largest_total - totals[counter]);
            totals[counter] += deltas[counter];
        }
        baselines[counter] = sample.cleared.contains(counter) ? 0 : value;
    }

    supported = sample.supported;
    extended = sample.extended;
    maybe_cleared = sample.maybe_cleared;
    read_at = sample.time;
    return reading;
}

history::ImagePtr Ledger::record(const Sweep& sweep) {
    history::Image image = blank_image(sweep);
    ColumnDrafts totals{sweep.samples.size()};
    ColumnDrafts deltas{sweep.samples.size()};

    for (const fabric::PortIndex port : sweep.samples.indices()) {
        const Sample& sample = sweep.samples[port];
        const fabric::PortId id = sweep.fabric->id_of(port);
        Reading& reading = image.readings[port];
        const bool was_read = sample.status == ReadingStatus::ok;
        const auto found = was_read ? accounts_.try_emplace(id).first : accounts_.find(id);
        if (found != accounts_.end()) {
            Account& account = found->second;
            if (was_read) {
                Counts gained;
                reading = account.post(sample, gained);
                deltas.set_row(port, gained);
                account.read_at_wall = sweep.wall_time_of(sample.time);
            }
            account.seen_at = sweep.finished;
            reading.time = account.read_at_wall;
            reading.supported = account.supported;
            totals.set_row(port, account.totals);
        }
        reading.status = sample.status;
    }
    std::erase_if(accounts_, [&](const auto& entry) {
        return sweep.finished - entry.second.seen_at > memory_of_absent_ports;
    });

    totals.update(image.totals);
    deltas.update(image.deltas);
    previous_ = std::make_shared<const history::Image>(std::move(image));
    return previous_;
}

history::Image Ledger::blank_image(const Sweep& sweep) const {
    const auto to_milliseconds = [](WallTime time) -> WallTime {
        return std::chrono::floor<std::chrono::milliseconds>(time);
    };
    history::Image image{
        .id = next_id(previous_ ? previous_->id : history::ImageId{}, sweep.finished_wall),
        .start = to_milliseconds(sweep.wall_time_of(sweep.started)),
        .interval = sweep.interval,
        .sweep_duration = sweep.finished - sweep.started,
        .fabric = sweep.fabric,
        .readings = fabric::PerPort<Reading>(sweep.samples.size()),
    };
    if (previous_) {
        image.start = std::min(image.start, previous_->end);  // the clock may have been set back
        image.totals = previous_->totals;
        image.deltas = previous_->deltas;
    }
    image.end = std::max(to_milliseconds(sweep.finished_wall), image.start + 1ms);
    return image;
}

}  // namespace weft::pm
