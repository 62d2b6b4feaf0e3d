// What the history on disk holds at one moment. Immutable, so a query is planned on the loop without touching
// the disk, and carried out on any thread.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "config/settings.hpp"
#include "history/image.hpp"

namespace weft::archive {

// Each image is merged from whole images of the tier before. The numbers are stored.
enum class Tier : std::uint8_t { sweep, fine, coarse, summary };

inline constexpr std::array stored_tiers{Tier::fine, Tier::coarse, Tier::summary};

std::string_view to_string(Tier tier);  // permanent, as spelt above

struct Retention {
    Duration interval;  // that one image covers
    Duration keep;
};

Retention retention_of(Tier tier, const config::HistorySettings& settings);  // of a stored tier

// The time after `from`, up to `to`.
struct TimeRange {
    WallTime from;
    WallTime to;
};

// Rows of the table `layouts`. Those of the routes are 0 if there are none.
struct Layouts {
    std::int64_t topology = 0;
    std::int64_t memberships = 0;
    std::int64_t route_base = 0;
    std::int64_t route_changes = 0;
};

struct Entry {
    Tier tier = Tier::sweep;
    history::Sweeps sweeps;
    WallTime start;
    WallTime end;
    Duration moved{};       // from the times that the image was recorded with
    bool is_steady = true;  // its length is the steady clock's, which format 1 does not promise

    history::ImagePtr image;  // if it is in memory; otherwise these say where it is in the file
    std::size_t file = 0;     // 0, or one more than its place among the catalog's damaged files
    std::int64_t row = 0;
    std::int64_t chain = 0;  // the row that starts its chain
    Layouts layouts;
    std::uint64_t bytes = 0;

    Duration span() const { return end - start; }
    void move_by(Duration shift) {
        start += shift;
        end += shift;
        moved += shift;
    }
};

Entry entry_of(history::ImagePtr image, Tier tier);

struct Catalog {
    std::filesystem::path file;
    // In the order of writing. The last may be the fine image that is still being gathered in memory.
    std::vector<Entry> entries;
    std::vector<std::filesystem::path> damaged_files;  // which are still read, and whose entries come first
    // Where damage has cost rows, so that it is unknown which images are missing: the last sweep before each.
    std::vector<history::ImageId> unlisted_after;
    std::uint64_t file_bytes = 0;
    std::optional<config::HistorySettings> settings;  // nothing for a file that nobody is writing
    // Raised by a reader, for the writer to act on.
    std::shared_ptr<std::atomic<bool>> is_damaged = std::make_shared<std::atomic<bool>>();
};

using CatalogPtr = std::shared_ptr<const Catalog>;

}  // namespace weft::archive
