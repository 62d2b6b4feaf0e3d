// The newest images, and the freezes that keep older ones. For the event loop's thread; the images that it
// hands out are for any.
#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "base/clock.hpp"
#include "base/result.hpp"
#include "history/image.hpp"
#include "history/selector.hpp"

namespace weft::history {

// Leases run on the steady clock, so that setting the time of day ends none.
struct Now {
    TimePoint steady;
    WallTime wall;
};

struct Limits {
    std::size_t images = 1;         // in the ring
    std::size_t frozen_images = 0;  // besides those
    Duration lease{};
};

// Keeps an image. Several freezes may share one, and each has a lease of its own.
struct Freeze {
    FreezeId id;
    ImagePtr image;
    Duration lease{};
    TimePoint lease_ends;
    std::string owner;
};

class History {
public:
    static constexpr std::size_t most_freezes = 256;  // or as many as there may be frozen images

    History() = default;  // the collector sets the limits
    explicit History(Limits limits) : limits_(limits) {}

    // A smaller ring drops its oldest images at once. Freezes that exist are kept, and so are their leases.
    void set_limits(Limits limits);
    void add(ImagePtr image, Now now);
    // Each is told of every image that is added from now on.
    void subscribe(std::function<void(const ImagePtr&)> listener) {
        listeners_.push_back(std::move(listener));
    }

    const std::deque<ImagePtr>& images() const { return ring_; }  // oldest first
    // Whether the time of day has been set since the oldest of them, so that their times do not compare.
    bool has_clock_step(Now now) const;
    std::vector<Freeze> freezes(Now now) const;  // oldest first

    // Fails with `unavailable` before the first image, `expired` for an id that once worked, or `not_found`.
    // Using a freeze id renews its lease.
    Result<ImagePtr> select(const Selector& selector, Now now);

    // Freezes an image from anywhere. With `replaced` it is a move: the new freeze, with a new id, takes the
    // place of the old one, which stays on failure.
    Result<Freeze> freeze(ImagePtr image, std::string owner, std::optional<FreezeId> replaced, Now now);
    Result<Freeze> renew(FreezeId id, Now now);
    Result<Freeze> release(FreezeId id, Now now);  // returns the freeze that ended

private:
    Result<ImagePtr> find(BeforeLive position, Now now) const;
    Result<ImagePtr> find(ImageId id, Now now) const;
    Result<ImagePtr> find(Sweeps sweeps, Now now) const;
    Result<ImagePtr> find(FreezeId id, Now now);
    Result<ImagePtr> find(WallTime time, Now now) const;
    std::vector<ImagePtr> ring_then_frozen() const;  // the ring newest first
    void drop_oldest();

    Result<Freeze*> find_freeze(FreezeId id, Now now);
    void end_lapsed_freezes(Now now);

    Limits limits_;
    std::deque<ImagePtr> ring_;
    std::map<FreezeId, Freeze> freezes_;
    std::deque<FreezeId> lapsed_;  // the latest, to tell their owners what happened
    FreezeId last_freeze_;
    std::vector<std::function<void(const ImagePtr&)>> listeners_;
};

}  // namespace weft::history
