#include "archive/timeline.hpp"

#include <algorithm>

#include "archive/clock_steps.hpp"
#include "base/wall_time.hpp"

namespace weft::archive {

using history::Sweeps;

bool Plan::is_in_memory() const {
    return std::ranges::all_of(entries, [](const Entry& entry) { return entry.image != nullptr; });
}

Timeline::Timeline(CatalogPtr catalog, const std::deque<history::ImagePtr>& ring, std::optional<WallTime> now)
    : catalog_(catalog ? std::move(catalog) : std::make_shared<const Catalog>()),
      entries_(catalog_->entries) {
    for (const history::ImagePtr& image : ring) entries_.push_back(entry_of(image, Tier::sweep));
    std::ranges::stable_sort(entries_, {},
                             [](const Entry& entry) { return std::pair{entry.sweeps.first, entry.tier}; });
    put_times_in_order(entries_, now);
    std::ranges::copy_if(entries_, std::back_inserter(ring_),
                         [](const Entry& entry) { return entry.tier == Tier::sweep; });
}

template <class Predicate>
const Entry* Timeline::finest(const Predicate& is_wanted) const {
    const Entry* best = nullptr;
    for (const Entry& entry : entries_) {
        if (is_wanted(entry) && (best == nullptr || entry.tier <= best->tier)) best = &entry;
    }
    return best;
}

std::string Timeline::describe_extent() const {
    const std::string_view damage = catalog_->unlisted_after.empty() ? "" : ", and damage has cost it images";
    if (entries_.empty()) return fmt::format("the history is empty{}", damage);
    return fmt::format("the history reaches from {} to {}{}",
                       format_local_time(std::ranges::min(entries_, {}, &Entry::start).start),
                       format_local_time(std::ranges::max(entries_, {}, &Entry::end).end), damage);
}

Result<Plan> Timeline::select(const history::Selector& selector) const {
    return std::visit(
        [&]<class Wanted>(Wanted wanted) -> Result<Plan> {
            if constexpr (std::is_same_v<Wanted, history::FreezeId>) {
                return fail(ErrorCode::not_found, "there is no freeze {}", to_string(wanted));
            } else {
                return find(wanted);
            }
        },
        selector);
}

// Past the ring, each step is one stored image, of the finest tier that reaches further back.
Result<Plan> Timeline::find(history::BeforeLive position) const {
    if (ring_.empty())
        return fail(ErrorCode::unavailable, "there is no live image yet to count back from; name a time");
    if (position.steps < ring_.size()) return only(ring_[ring_.size() - 1 - position.steps]);

    std::uint64_t steps = ring_.size() - 1;
    history::ImageId reached = ring_.front().sweeps.first;
    for (const Tier tier : stored_tiers) {
        for (std::size_t index = entries_.size(); index-- > 0;) {
            const Entry& entry = entries_[index];
            if (entry.tier != tier || entry.sweeps.first >= reached) continue;
            if (++steps == position.steps) return only(entry);
            reached = entry.sweeps.first;
        }
    }
    return fail(ErrorCode::not_found, "there is no image -{}, as the oldest is -{}; {}", position.steps,
                steps, describe_extent());
}

Result<Plan> Timeline::find(Sweeps sweeps) const {
    const Entry* first = finest([&](const Entry& entry) { return entry.sweeps.first == sweeps.first; });
    const Entry* last = finest([&](const Entry& entry) { return entry.sweeps.last == sweeps.last; });
    if (first != nullptr && last != nullptr) {
        Plan plan = fill(sweeps, Tier::summary);
        plan.resolution = std::max(first->span(), last->span());
        std::ranges::copy_if(catalog_->unlisted_after, std::back_inserter(plan.unlisted_after),
                             [&](history::ImageId id) { return sweeps.first <= id && id < sweeps.last; });
        if (!plan.entries.empty() && plan.entries.back().sweeps.last == sweeps.last) return plan;
    }
    const Entry* holder = finest([&](const Entry& entry) {
        return entry.sweeps.first <= sweeps.first && sweeps.last <= entry.sweeps.last;
    });
    if (holder != nullptr) {
        return fail(ErrorCode::expired,
                    "image {} is no longer kept by itself; it is part of {}, from {} to {}",
                    to_string(sweeps), to_string(holder->sweeps), format_local_time(holder->start),
                    format_local_time(holder->end));
    }
    if (!entries_.empty() && sweeps.first < entries_.back().sweeps.first) {
        return fail(ErrorCode::expired, "image {} is no longer kept; {}", to_string(sweeps),
                    describe_extent());
    }
    return fail(ErrorCode::not_found, "there is no image {}; {}", to_string(sweeps), describe_extent());
}

Result<Plan> Timeline::find(WallTime time) const {
    const Entry* found = finest([&](const Entry& entry) { return entry.start < time && time <= entry.end; });
    if (found != nullptr) return only(*found);
    return fail(ErrorCode::not_found, "no image covers {}; {}", format_local_time(time), describe_extent());
}

Result<Plan> Timeline::cover(TimeRange range, Tier longest) const {
    const auto overlaps = [&](const Entry& entry) {
        return entry.end > range.from && entry.start < range.to;
    };
    const Entry* first =
        finest([&](const Entry& entry) { return overlaps(entry) && entry.start <= range.from; });
    const Entry* last = finest([&](const Entry& entry) { return overlaps(entry) && entry.end >= range.to; });
    // An end that lies in a gap, or outside the history, moves inwards.
    const Entry* latest = nullptr;
    for (const Entry& entry : entries_) {
        if (!overlaps(entry)) continue;
        if (first == nullptr) first = &entry;
        if (latest == nullptr ||
            std::pair{entry.sweeps.last, latest->tier} > std::pair{latest->sweeps.last, entry.tier})
            latest = &entry;
    }
    if (last == nullptr) last = latest;
    if (first == nullptr || last == nullptr) {
        return fail(ErrorCode::not_found, "no image lies between {} and {}; {}",
                    format_local_time(range.from), format_local_time(range.to), describe_extent());
    }
    Plan plan = fill(
        {std::min(first->sweeps.first, last->sweeps.first), std::max(first->sweeps.first, last->sweeps.last)},
        longest);
    plan.resolution = std::max(first->span(), last->span());
    // Images may be missing beyond either end too, if the range reaches past it.
    const history::ImageId since =
        first->start > range.from ? last_sweep_before(*first) : first->sweeps.first;
    std::ranges::copy_if(
        catalog_->unlisted_after, std::back_inserter(plan.unlisted_after), [&](history::ImageId id) {
            return since <= id &&
                   (id < last->sweeps.last || (id == last->sweeps.last && last->end < range.to));
        });
    if (plan.entries.back().sweeps.last > last->sweeps.last)
        plan.resolution = std::max(plan.resolution, plan.entries.back().span());
    return plan;
}

std::set<WallTime> Timeline::places_of(WallTime noted, WallTime now) const {
    std::set<WallTime> places;
    bool is_after_all = noted <= now;
    for (const Entry& entry : entries_) {
        if (entry.start < noted + entry.moved && noted + entry.moved <= entry.end)
            places.insert(noted + entry.moved);
        is_after_all = is_after_all && noted > entry.end;
    }
    if (places.empty() || is_after_all) places.insert(noted);
    return places;
}

Result<TimeRange> Timeline::mended(WallTime from, std::optional<WallTime> to, WallTime now) const {
    const std::set<WallTime> starts = places_of(from, now);
    const std::set<WallTime> ends = to ? places_of(*to, now) : std::set{now};
    const WallTime first = *starts.begin();
    const WallTime last = *ends.rbegin();
    if (first <= last) {
        const Duration doubt =
            (*std::prev(starts.upper_bound(last)) - first) + (last - *ends.lower_bound(first));
        if (doubt <= (last - first) / 10) return TimeRange{first, std::max(last, first + 1ns)};
    }
    return fail(ErrorCode::not_found, "the clock has been set back, and it is unclear which images are of {}",
                format_local_time(from));
}

history::ImageId Timeline::last_sweep_before(const Entry& entry) const {
    history::ImageId last;
    for (const Entry& other : entries_) {
        if (other.sweeps.last < entry.sweeps.first) last = std::max(last, other.sweeps.last);
    }
    return last;
}

Plan Timeline::fill(Sweeps sweeps, Tier longest) const {
    Plan plan{.catalog = catalog_};
    for (const Entry& entry : entries_) {
        if (entry.sweeps.first < sweeps.first || entry.sweeps.first > sweeps.last) continue;
        if (plan.entries.empty() || entry.sweeps.first > plan.entries.back().sweeps.last) {
            plan.entries.push_back(entry);
        } else if (entry.sweeps.first == plan.entries.back().sweeps.first && entry.tier <= longest &&
                   entry.sweeps.last <= sweeps.last && entry.sweeps.last > plan.entries.back().sweeps.last) {
            plan.entries.back() = entry;
        }
    }
    return plan;
}

}  // namespace weft::archive
