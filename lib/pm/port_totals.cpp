#include "pm/port_totals.hpp"

#include <algorithm>
#include <limits>

namespace weft::pm {
namespace {

constexpr std::uint64_t largest_total = std::numeric_limits<std::uint64_t>::max();
constexpr std::uint64_t greatest_age_seconds = 1U << 30;

std::uint64_t units_per_count(Slot slot) {
    return describe(counter_of(slot)).units_per_count();
}

std::uint64_t in_units(std::uint64_t counts, Slot slot) {
    const std::uint64_t factor = units_per_count(slot);
    return counts > largest_total / factor ? largest_total : counts * factor;
}

std::uint64_t add_to(std::uint64_t& total, std::uint64_t amount) {
    amount = std::min(amount, largest_total - total);
    total += amount;
    return amount;
}

std::uint64_t age_in_seconds(WallTime time, WallTime now) {
    return std::clamp<std::int64_t>((now - time) / 1s, 0, greatest_age_seconds);
}

}  // namespace

history::Reading PortTotals::add_sample(const Sample& sample, WallTime time,
                                        std::span<const history::Part> running_parts,
                                        std::vector<Increment>& increments) {
    history::Reading reading{
        .time = time, .supported = sample.supported, .is_first = !read_at_, .splits = sample.splits};
    if (read_at_) reading.period = sample.time - *read_at_;
    reading.bytes_per_wait_tick = sample.bytes_per_wait_tick.value_or(reading.bytes_per_wait_tick);

    // What was counted while we did not look goes to the total alone, or it would be a spike in the rate.
    const auto was_followed = [&](Slot slot) {
        if (!is_part(slot)) return supported_.contains(counter_of(slot));
        return splits_.contains(part_of(slot).split) &&
               std::ranges::binary_search(running_parts, part_of(slot));
    };
    increments.clear();
    for (const Count& count : sample.counts) {
        Increment increment = add_count(count, reading);
        increment.is_delta = read_at_ && !increment.is_first && was_followed(count.slot);
        if (increment.amount > 0 || increment.is_lower_bound || is_part(count.slot))
            increments.push_back(increment);
    }
    add_zeros(sample, reading);
    // Lanes can wait at the same time, so their waits do not add up to the port's.
    for (const history::Split split :
         {history::Split::xmit_bytes_by_level, history::Split::rcv_bytes_by_level}) {
        if (sample.complete_splits.contains(split)) make_up_for_saturation(split, increments);
    }

    supported_ = sample.supported;
    splits_ = sample.splits;
    read_at_ = sample.time;
    read_at_wall_ = time;
    return reading;
}

PortTotals::Entry* PortTotals::find(Slot slot) {
    const auto found = std::ranges::find(entries_, slot, &Entry::slot);
    return found == entries_.end() ? nullptr : &*found;
}

Increment PortTotals::add_count(const Count& count, history::Reading& reading) {
    Entry* entry = find(count.slot);
    Increment increment{
        .slot = count.slot, .is_first = entry == nullptr, .is_lower_bound = count.is_saturated};
    bool has_same_source = true;
    if (!is_part(count.slot)) {
        const history::Counter counter = counter_of(count.slot);
        increment.is_first = !known_.contains(counter);
        has_same_source = increment.is_first || extended_.contains(counter) == count.is_extended;
        known_.insert(counter);
        count.is_extended ? extended_.insert(counter) : extended_.erase(counter);
        if (count.is_saturated) reading.saturated.insert(counter);
    }
    if (entry == nullptr) entry = &entries_.emplace_back(Entry{.slot = count.slot});

    if (has_same_source) {
        const bool fell = count.value < entry->baseline;
        if (fell && !entry->maybe_cleared) reading.unexpected_clear = true;
        increment.amount =
            add_to(entry->total, in_units(fell ? count.value : count.value - entry->baseline, count.slot));
    }
    entry->baseline = count.clear == Count::Clear::confirmed ? 0 : count.value;
    entry->maybe_cleared = count.clear == Count::Clear::unconfirmed;
    reading.clear_failed |= entry->maybe_cleared;
    return increment;
}

void PortTotals::add_zeros(const Sample& sample, history::Reading& reading) {
    for (const Entry& entry : entries_) {
        const history::Counter counter = counter_of(entry.slot);
        if (!is_part(entry.slot) && sample.zeros.contains(counter))
            add_count({.slot = entry.slot, .is_extended = sample.extended.contains(counter)}, reading);
    }
    known_ |= sample.zeros;
    extended_ =
        history::CounterSet::from_bits((extended_.bits() & ~sample.zeros.bits()) | sample.extended.bits());
}

// A level's counter holds 16 GiB, which a fast link sends in under a second. If just one level is stuck, it
// carried whatever the whole port did and the others did not.
void PortTotals::make_up_for_saturation(history::Split split, std::vector<Increment>& increments) {
    const auto whole = std::ranges::find(increments, slot_of(whole_of(split)), &Increment::slot);
    if (whole == increments.end() || !whole->is_delta || whole->is_lower_bound) return;
    std::uint64_t unexplained = whole->amount;
    Increment* stuck = nullptr;
    for (Increment& increment : increments) {
        if (!is_part(increment.slot) || part_of(increment.slot).split != split) continue;
        if (!increment.is_delta || (increment.is_lower_bound && stuck != nullptr)) return;
        if (increment.is_lower_bound) stuck = &increment;
        unexplained -= std::min(unexplained, increment.amount);
    }
    if (stuck == nullptr) return;
    stuck->amount += add_to(find(stuck->slot)->total, unexplained);
    stuck->is_lower_bound = false;
}

void PortTotals::pack(Packer& packer, WallTime now) const {
    packer.put(age_in_seconds(read_at_wall_, now));
    packer.put(absent_for / 1s);
    packer.put(known_.bits());
    packer.put(known_.bits() ^ supported_.bits());
    packer.put(extended_.bits());
    packer.put(splits_.bits());
    packer.put(entries_.size());
    for (const Entry& entry : entries_) {
        packer.put(entry.slot.value());
        packer.put(entry.total);
        packer.put((entry.total / units_per_count(entry.slot)) - entry.baseline);  // 0 until it is cleared
        packer.put(entry.maybe_cleared ? 1 : 0);
    }
}

PortTotals PortTotals::unpack(Unpacker& unpacker, WallTime now) {
    const auto age = [&] { return std::chrono::seconds{unpacker.number(greatest_age_seconds)}; };
    const auto bits = [&] { return static_cast<std::uint32_t>(unpacker.number(UINT32_MAX)); };
    PortTotals totals;
    totals.read_at_wall_ = now - age();
    totals.absent_for = age();
    totals.known_ = history::CounterSet::from_bits(bits());
    totals.supported_ = history::CounterSet::from_bits(totals.known_.bits() ^ bits());
    totals.extended_ = history::CounterSet::from_bits(bits());
    totals.splits_ = history::SplitSet::from_bits(static_cast<std::uint8_t>(bits()));
    totals.entries_.resize(unpacker.number(slot_count));
    for (Entry& entry : totals.entries_) {
        entry.slot = unpacker.slot();
        entry.total = unpacker.number();
        entry.baseline = (entry.total / units_per_count(entry.slot)) - unpacker.number();
        entry.maybe_cleared = unpacker.number(1) == 1;
    }
    return totals;
}

}  // namespace weft::pm
