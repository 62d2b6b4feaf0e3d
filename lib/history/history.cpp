#include "history/history.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "base/wall_time.hpp"

namespace weft::history {
namespace {

std::string describe_range(const std::deque<ImagePtr>& ring) {
    return fmt::format("the history holds {}, from {} to {}", counted(ring.size(), "image"),
                       format_local_time(ring.front()->start), format_local_time(ring.back()->end));
}

}  // namespace

void History::set_limits(Limits limits) {
    limits_ = limits;
    drop_oldest();
}

void History::drop_oldest() {
    while (ring_.size() > std::max<std::size_t>(limits_.images, 1)) ring_.pop_front();
}

void History::add(ImagePtr image, Now now) {
    ring_.push_back(std::move(image));
    drop_oldest();
    end_lapsed_freezes(now);
    for (const auto& listener : listeners_) listener(ring_.back());
}

bool History::has_clock_step(Now now) const {
    const auto are_apart = [](const ImagePtr& one, const ImagePtr& next) { return one->end != next->start; };
    return std::ranges::adjacent_find(ring_, are_apart) != ring_.end() ||
           (!ring_.empty() && ring_.back()->end > now.wall + smallest_clock_step);
}

std::vector<Freeze> History::freezes(Now now) const {
    std::vector<Freeze> held;
    for (const auto& [id, frozen] : freezes_) {
        if (now.steady < frozen.lease_ends) held.push_back(frozen);
    }
    return held;
}

Result<ImagePtr> History::select(const Selector& selector, Now now) {
    if (ring_.empty() && !std::holds_alternative<FreezeId>(selector)) {
        return fail(
            ErrorCode::unavailable,
            "there is no counter image yet; they are taken while counters.enabled is true and this manager "
            "is master or observing");
    }
    end_lapsed_freezes(now);
    return std::visit([&](auto wanted) { return find(wanted, now); }, selector);
}

Result<ImagePtr> History::find(BeforeLive position, Now /*now*/) const {
    if (position.steps < ring_.size()) return ring_[ring_.size() - 1 - position.steps];
    return fail(ErrorCode::not_found, "there is no image -{}, as the oldest is -{}; {}", position.steps,
                ring_.size() - 1, describe_range(ring_));
}

Result<ImagePtr> History::find(ImageId id, Now now) const {
    return find(Sweeps{id, id}, now);
}

Result<ImagePtr> History::find(Sweeps sweeps, Now /*now*/) const {
    for (const ImagePtr& image : ring_then_frozen()) {
        if (image->sweeps() == sweeps) return image;
    }
    if (sweeps.first < ring_.front()->id) {
        return fail(ErrorCode::expired, "image {} is no longer kept; {}", to_string(sweeps),
                    describe_range(ring_));
    }
    return fail(ErrorCode::not_found, "there is no image {}; {}", to_string(sweeps), describe_range(ring_));
}

Result<ImagePtr> History::find(FreezeId id, Now now) {
    return WEFT_TRY(renew(id, now)).image;
}

Result<ImagePtr> History::find(WallTime time, Now now) const {
    for (const ImagePtr& image : ring_then_frozen()) {
        // What a time means must not depend on the range that someone else has frozen.
        if (!image->merged && image->start < time && time <= image->end) return image;
    }
    // The image that will cover these last moments is not taken yet, and the live one is the nearest to it.
    const ImagePtr& live = ring_.back();
    if (live->end < time && time <= std::min(now.wall, live->end + 2 * live->interval)) return live;
    return fail(ErrorCode::not_found, "no image covers {}; {}", format_local_time(time),
                describe_range(ring_));
}

std::vector<ImagePtr> History::ring_then_frozen() const {
    std::vector<ImagePtr> images{ring_.rbegin(), ring_.rend()};
    for (const auto& [id, frozen] : freezes_) images.push_back(frozen.image);
    return images;
}

Result<Freeze> History::renew(FreezeId id, Now now) {
    Freeze& held = *WEFT_TRY(find_freeze(id, now));
    held.lease = limits_.lease;
    held.lease_ends = now.steady + held.lease;
    return held;
}

Result<Freeze> History::release(FreezeId id, Now now) {
    Freeze ended = *WEFT_TRY(find_freeze(id, now));
    ended.lease_ends = now.steady;
    freezes_.erase(id);
    return ended;
}

Result<Freeze*> History::find_freeze(FreezeId id, Now now) {
    end_lapsed_freezes(now);
    if (const auto found = freezes_.find(id); found != freezes_.end()) return &found->second;
    if (std::ranges::find(lapsed_, id) != lapsed_.end()) {
        return fail(ErrorCode::expired,
                    "freeze {} has expired, as it was not renewed or used within its lease", to_string(id));
    }
    return fail(ErrorCode::not_found, "there is no freeze {}; a release, a move or a restart ends one",
                to_string(id));
}

// The limits apply to what would be held afterwards, so a freeze can move although the table is full.
Result<Freeze> History::freeze(ImagePtr image, std::string owner, std::optional<FreezeId> replaced, Now now) {
    end_lapsed_freezes(now);
    if (replaced) WEFT_TRY(find_freeze(*replaced, now));
    if (!replaced && freezes_.size() >= std::max(most_freezes, limits_.frozen_images)) {
        return fail(ErrorCode::limit_exceeded, "there are {} freezes, which is the limit; release one first",
                    freezes_.size());
    }
    std::set<Sweeps> before;
    std::set<Sweeps> after{image->sweeps()};
    for (const auto& [id, frozen] : freezes_) {
        before.insert(frozen.image->sweeps());
        if (id != replaced) after.insert(frozen.image->sweeps());
    }
    if (after.size() > std::max(limits_.frozen_images, before.size())) {
        return fail(ErrorCode::limit_exceeded,
                    "no more than {} may be frozen; release a freeze, or raise counters.frozen_images",
                    counted(limits_.frozen_images, "image"));
    }

    if (replaced) freezes_.erase(*replaced);
    last_freeze_ = next_id(last_freeze_, now.wall);
    return freezes_[last_freeze_] = {last_freeze_, std::move(image), limits_.lease,
                                     now.steady + limits_.lease, std::move(owner)};
}

void History::end_lapsed_freezes(Now now) {
    for (auto held = freezes_.begin(); held != freezes_.end();) {
        if (now.steady < held->second.lease_ends) {
            ++held;
            continue;
        }
        lapsed_.push_back(held->first);
        held = freezes_.erase(held);
    }
    while (lapsed_.size() > 4 * most_freezes) lapsed_.pop_front();
}

}  // namespace weft::history
