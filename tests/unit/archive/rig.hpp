// An archive in a scratch folder, fed with busy images in virtual time.
#pragma once

#include <deque>
#include <optional>

#include <gmock/gmock.h>

#include "archive/archive.hpp"
#include "archive/reader.hpp"
#include "base/virtual_loop.hpp"
#include "support/busy_images.hpp"
#include "support/fabrics.hpp"
#include "support/matchers.hpp"
#include "support/scratch.hpp"

namespace weft::test {

using history::Image;
using history::ImagePtr;

constexpr WallTime midnight = std::chrono::sys_days{std::chrono::year{2025} / 3 / 1};

// Every total and delta that is not zero, by port and counter, so that fabrics need not agree.
using Counts = std::map<std::tuple<fabric::PortId, std::string_view>, std::uint64_t>;

inline void add_counts(Counts& counts, const Image& image,
                       const history::PerCounter<history::Column>& columns) {
    for (const history::CounterInfo& info : history::all_counters) {
        for (const fabric::PortIndex port : image.readings.indices()) {
            if (const auto value = columns[info.counter][port])
                counts[{image.fabric->id_of(port), info.name}] += value;
        }
    }
}

inline Counts totals_of(const Image& image) {
    Counts counts;
    add_counts(counts, image, image.totals);
    return counts;
}

inline Counts deltas_of(std::span<const ImagePtr> images) {
    Counts counts;
    for (const ImagePtr& image : images) add_counts(counts, *image, image->deltas);
    return counts;
}

inline Counts deltas_of(const ImagePtr& image) {
    return deltas_of({&image, 1});
}

struct ArchiveRig {
    ArchiveRig() { restart(); }

    void restart() {
        disk.reset();
        ring.clear();
        disk.emplace(loop, Log{}, folder.path(), settings);
        loop.run_for(0s);
    }
    void change_fabric(const Cabling& next, Duration pause = 0s) {
        source = BusyImages{next.build(), {.start = sweeps.back()->end + pause, .seed = sweeps.size()}};
    }
    void run(Duration span) {
        disk->configure(settings);
        for (Duration passed{}; passed < span; passed += 10s) {
            disk->add(ring.emplace_back(sweeps.emplace_back(source.next())));
            if (ring.size() > 4) ring.pop_front();
            loop.run_for(0s);
        }
    }

    archive::Timeline timeline() const { return {disk->catalog(), ring}; }
    Result<ImagePtr> select(const history::Selector& selector) const {
        return read_image(WEFT_TRY(timeline().select(selector)));
    }
    Result<ImagePtr> range(Duration from, Duration to) const {
        return read_image(WEFT_TRY(timeline().cover({midnight + from, midnight + to})));
    }
    std::vector<archive::Entry> stored(archive::Tier tier) const {
        std::vector<archive::Entry> entries = disk->catalog()->entries;
        std::erase_if(entries,
                      [&](const archive::Entry& entry) { return entry.tier != tier || entry.image; });
        return entries;
    }
    // Whether it has the deltas of all the sweeps within its span, and no others.
    bool adds_up(const ImagePtr& image) const {
        std::vector<ImagePtr> parts = sweeps;
        std::erase_if(parts, [&](const ImagePtr& part) {
            return part->start < image->start || part->end > image->end;
        });
        return deltas_of(image) == deltas_of(parts) && image->composition().sweeps == parts.size();
    }
    std::filesystem::path file() const { return folder.path() / "history.db"; }

    VirtualLoop loop;
    ScratchFolder folder;
    // Summaries are then of 12 minutes.
    config::HistorySettings settings{.coarse_interval = 1min, .reserve = 0};
    Cabling cabling{"Leaf-alice Leaf-bob Leaf-carol"};
    BusyImages source{cabling.build(), {.start = midnight}};
    std::vector<ImagePtr> sweeps;
    std::deque<ImagePtr> ring;
    std::optional<archive::Archive> disk;
};

}  // namespace weft::test
