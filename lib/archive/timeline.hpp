// Chooses among all the images there are, in memory and on disk. It reads no file.
//
// Images are ordered by the sweeps in them, and their times are mended to agree with that order.
#pragma once

#include <deque>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "archive/catalog.hpp"
#include "base/result.hpp"
#include "history/selector.hpp"

namespace weft::archive {

// Images that do not overlap, oldest first. There is at least one.
struct Plan {
    CatalogPtr catalog;
    std::vector<Entry> entries;
    Duration resolution{};  // the longer of the finest images at its two ends

    std::vector<history::ImageId> unlisted_after;  // those of the catalog that lie within it

    bool is_in_memory() const;
};

class Timeline {
public:
    // The catalog may be null.
    Timeline(CatalogPtr catalog, const std::deque<history::ImagePtr>& ring, std::optional<WallTime> now = {});

    const std::vector<Entry>& entries() const { return entries_; }

    // A time gives the finest image that covers it, and an id exactly the sweeps that it names.
    Result<Plan> select(const history::Selector& selector) const;

    // The range is widened to whole images, of the finest that are left at each end. The rest is filled with
    // the coarsest that fit, of those that are not coarser than `longest`.
    Result<Plan> cover(TimeRange range, Tier longest = Tier::summary) const;

    // Where times that were noted by the clock of their day now lie. One with no end goes on until `now`. It
    // fails if the clock was set back, so that it has shown those times twice.
    Result<TimeRange> mended(WallTime from, std::optional<WallTime> to, WallTime now) const;
    std::set<WallTime> places_of(WallTime noted, WallTime now) const;  // at least one

private:
    Result<Plan> find(history::BeforeLive position) const;
    Result<Plan> find(history::ImageId id) const { return find(history::Sweeps{id, id}); }
    Result<Plan> find(history::Sweeps sweeps) const;
    Result<Plan> find(WallTime time) const;

    template <class Predicate>
    const Entry* finest(const Predicate& is_wanted) const;
    history::ImageId last_sweep_before(const Entry& entry) const;
    Plan fill(history::Sweeps sweeps, Tier longest) const;
    Plan only(const Entry& entry) const { return {catalog_, {entry}, entry.span()}; }
    std::string describe_extent() const;

    CatalogPtr catalog_;
    std::vector<Entry> entries_;  // by first sweep, then finest first
    std::vector<Entry> ring_;
};

}  // namespace weft::archive
