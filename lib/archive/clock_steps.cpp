#include "archive/clock_steps.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/units.hpp"

namespace weft::archive {
namespace {

constexpr Duration tolerance = 2 * history::smallest_clock_step;

// Images that follow one another without a gap.
struct Run {
    std::vector<Entry*> entries;
    history::ImageId last;
    WallTime start;
    WallTime end;
    WallTime latest_end_before = WallTime::min();
    bool follows_a_step = false;  // and no restart, so no time passed since the run before

    Duration length() const { return end - start; }
};

std::vector<Run> runs_of(std::span<Entry> entries) {
    std::vector<Run> runs;
    for (Entry& entry : entries) {
        if (!entry.is_steady) continue;
        if (runs.empty() || (entry.sweeps.first > runs.back().last && entry.start != runs.back().end)) {
            const WallTime latest =
                runs.empty() ? WallTime::min() : std::max(runs.back().latest_end_before, runs.back().end);
            runs.push_back(
                {.start = entry.start,
                 .end = entry.end,
                 .latest_end_before = latest,
                 .follows_a_step = !runs.empty() &&
                                   entry.sweeps.last == history::id_after(runs.back().last, entry.span())});
        }
        Run& run = runs.back();
        run.entries.push_back(&entry);
        if (entry.sweeps.last < run.last) continue;
        run.last = entry.sweeps.last;
        run.end = entry.end;
    }
    return runs;
}

// A run that starts before earlier ones have ended was made by a clock that was behind, or they by one that
// was ahead. `room` is the time from its end to the next run, which may begin with a step.
Duration lag_of(const Run& run, std::span<const Run> earlier, Duration room, bool ends_in_a_step) {
    if (run.latest_end_before <= run.start + tolerance || room <= Duration::zero()) return {};
    // A person who sets a clock does not do it exactly.
    const auto is_within = [](Duration one, Duration other) {
        return one <= other + (other / 10) + tolerance;
    };
    Duration lag{};
    Duration overlapped{};
    Duration between{};
    for (const Run& other : earlier | std::views::reverse) {
        const Duration needed = other.end + std::exchange(between, between + other.length()) - run.start;
        if (other.end <= run.start + tolerance || !is_within(needed, room)) continue;
        lag = std::max(lag, needed);
        overlapped += other.length();
    }
    if (lag == Duration::zero()) return {};
    if (ends_in_a_step) return room;
    // A step in a running system is usually a correction, while a clock may well be wrong at a boot.
    const bool was_behind = is_within(room, lag) || (!run.follows_a_step && run.length() < overlapped);
    return was_behind ? std::min(lag, room) : Duration{};
}

}  // namespace

void put_times_in_order(std::span<Entry> entries, std::optional<WallTime> now) {
    const std::vector<Run> runs = runs_of(entries);
    if (runs.empty()) return;
    WallTime limit = now.value_or(runs.back().end);
    for (std::size_t index = runs.size(); index-- > 0;) {
        const Run& run = runs[index];
        const Duration room = std::chrono::floor<std::chrono::milliseconds>(limit - run.end);
        const bool ends_in_a_step = index + 1 < runs.size() && runs[index + 1].follows_a_step;
        const Duration shift =
            room < -tolerance ? room : lag_of(run, std::span{runs}.first(index), room, ends_in_a_step);
        for (Entry* entry : run.entries) entry->move_by(shift);
        limit = run.start + shift;
    }
}

void ClockWatch::operator()(const history::ImagePtr& image) {
    const Duration step = image->start - std::exchange(last_end, image->end).value_or(image->start);
    if (step == Duration::zero()) return;
    events.record({.kind = "clock_set",
                   .level = LogLevel::warning,
                   .message = fmt::format(
                       "the clock has been set {} by {}", step > Duration::zero() ? "ahead" : "back",
                       format_duration(std::chrono::round<std::chrono::seconds>(std::chrono::abs(step))))});
}

}  // namespace weft::archive
