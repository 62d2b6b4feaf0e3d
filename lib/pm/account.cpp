#include "pm/account.hpp"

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

history::Reading Account::post(const Sample& sample, WallTime time,
                               std::span<const history::Part> running_parts, std::vector<Posting>& postings) {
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
    postings.clear();
    for (const Count& count : sample.counts) {
        Posting posting = post_count(count, reading);
        posting.is_delta = read_at_ && !posting.is_first && was_followed(count.slot);
        if (posting.amount > 0 || posting.is_lower_bound || is_part(count.slot)) postings.push_back(posting);
    }
    post_zeros(sample, reading);
    // Lanes can wait at the same time, so their waits do not add up to the port's.
    for (const history::Split split :
         {history::Split::xmit_bytes_by_level, history::Split::rcv_bytes_by_level}) {
        if (sample.complete_splits.contains(split)) make_up_for_saturation(split, postings);
    }

    supported_ = sample.supported;
    splits_ = sample.splits;
    read_at_ = sample.time;
    read_at_wall_ = time;
    return reading;
}

Account::Entry* Account::find(Slot slot) {
    const auto found = std::ranges::find(entries_, slot, &Entry::slot);
    return found == entries_.end() ? nullptr : &*found;
}

Posting Account::post_count(const Count& count, history::Reading& reading) {
    Entry* entry = find(count.slot);
    Posting posting{.slot = count.slot, .is_first = entry == nullptr, .is_lower_bound = count.is_saturated};
    bool has_same_source = true;
    if (!is_part(count.slot)) {
        const history::Counter counter = counter_of(count.slot);
        posting.is_first = !known_.contains(counter);
        has_same_source = posting.is_first || extended_.contains(counter) == count.is_extended;
        known_.insert(counter);
        count.is_extended ? extended_.insert(counter) : extended_.erase(counter);
        if (count.is_saturated) reading.saturated.insert(counter);
    }
    if (entry == nullptr) entry = &entries_.emplace_back(Entry{.slot = count.slot});

    if (has_same_source) {
        const bool fell = count.value < entry->baseline;
        if (fell && !entry->maybe_cleared) reading.unexpected_clear = true;
        posting.amount =
            add_to(entry->total, in_units(fell ? count.value : count.value - entry->baseline, count.slot));
    }
    entry->baseline = count.clear == Count::Clear::confirmed ? 0 : count.value;
    entry->maybe_cleared = count.clear == Count::Clear::unconfirmed;
    reading.clear_failed |= entry->maybe_cleared;
    return posting;
}

void Account::post_zeros(const Sample& sample, history::Reading& reading) {
    for (const Entry& entry : entries_) {
        const history::Counter counter = counter_of(entry.slot);
        if (!is_part(entry.slot) && sample.zeros.contains(counter))
            post_count({.slot = entry.slot, .is_extended = sample.extended.contains(counter)}, reading);
    }
    known_ |= sample.zeros;
    extended_ =
        history::CounterSet::from_bits((extended_.bits() & ~sample.zeros.bits()) | sample.extended.bits());
}

// A level's counter holds 16 GiB, which a fast link sends in under a second. If just one level is stuck, it
// carried whatever the whole port did and the others did not.
void Account::make_up_for_saturation(history::Split split, std::vector<Posting>& postings) {
    const auto whole = std::ranges::find(postings, slot_of(whole_of(split)), &Posting::slot);
    if (whole == postings.end() || !whole->is_delta || whole->is_lower_bound) return;
    std::uint64_t unexplained = whole->amount;
    Posting* stuck = nullptr;
    for (Posting& posting : postings) {
        if (!is_part(posting.slot) || part_of(posting.slot).split != split) continue;
        if (!posting.is_delta || (posting.is_lower_bound && stuck != nullptr)) return;
        if (posting.is_lower_bound) stuck = &posting;
        unexplained -= std::min(unexplained, posting.amount);
    }
    if (stuck == nullptr) return;
    stuck->amount += add_to(find(stuck->slot)->total, unexplained);
    stuck->is_lower_bound = false;
}

void Account::pack(Packer& packer, WallTime now) const {
    packer.put(age_in_seconds(read_at_wall_, now));
    packer.put(age_in_seconds(seen_at_, now));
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

Account Account::unpack(Unpacker& unpacker, WallTime now) {
    const auto time = [&] { return now - std::chrono::seconds{unpacker.number(greatest_age_seconds)}; };
    const auto bits = [&] { return static_cast<std::uint32_t>(unpacker.number(UINT32_MAX)); };
    Account account;
    account.read_at_wall_ = time();
    account.seen_at_ = time();
    account.known_ = history::CounterSet::from_bits(bits());
    account.supported_ = history::CounterSet::from_bits(account.known_.bits() ^ bits());
    account.extended_ = history::CounterSet::from_bits(bits());
    account.splits_ = history::SplitSet::from_bits(static_cast<std::uint8_t>(bits()));
    account.entries_.resize(unpacker.number(slot_count));
    for (Entry& entry : account.entries_) {
        entry.slot = unpacker.slot();
        entry.total = unpacker.number();
        entry.baseline = (entry.total / units_per_count(entry.slot)) - unpacker.number();
        entry.maybe_cleared = unpacker.number(1) == 1;
    }
    return account;
}

}  // namespace weft::pm
