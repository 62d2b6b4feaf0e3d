#include "archive/reader.hpp"

#include <deque>

#include "base/wall_time.hpp"
#include "history/merge.hpp"

namespace weft::archive {

using history::ImagePtr;

CatalogReader::~CatalogReader() {
    const auto live = files_.find(0);
    if (live != files_.end() && (live->second.loader.has_met_damage() || live->second.file.is_cut_short()))
        *catalog_.is_damaged = true;
}

Result<ImageLoader*> CatalogReader::loader_for(const Entry& entry) {
    if (!files_.contains(entry.file)) {
        const std::filesystem::path& path =
            entry.file == 0 ? catalog_.file : catalog_.damaged_files.at(entry.file - 1);
        files_.try_emplace(entry.file, WEFT_TRY(HistoryFile::open_to_read(path)));
    }
    return &files_.at(entry.file).loader;
}

Result<ImagePtr> CatalogReader::load(const Entry& entry) {
    if (entry.image) return moved_in_time(entry.image, entry.moved);
    return WEFT_TRY(loader_for(entry))->load(entry);
}

bool CatalogReader::is_damage(const Entry& entry, const Error& error) const {
    if (!store::is_damage(error)) return false;
    if (entry.file == 0) *catalog_.is_damaged = true;
    return true;
}

std::vector<Entry> CatalogReader::parts_of(const Entry& whole) const {
    std::vector<Entry> parts;
    for (const Entry& entry : catalog_.entries) {
        const bool is_next_finer = static_cast<int>(entry.tier) + 1 == static_cast<int>(whole.tier);
        if (is_next_finer && whole.sweeps.first <= entry.sweeps.first &&
            entry.sweeps.last <= whole.sweeps.last)
            parts.emplace_back(entry).move_by(whole.moved);
    }
    return parts;
}

bool CatalogReader::has_all_parts(const Entry& whole) const {
    const std::vector<Entry> parts = parts_of(whole);
    return !parts.empty() &&
           history::Sweeps{parts.front().sweeps.first, parts.back().sweeps.last} == whole.sweeps;
}

Result<std::size_t> CatalogReader::for_each_sound(std::span<const Entry> entries, const Step& step) {
    std::size_t lost = 0;
    std::deque<Entry> waiting{entries.begin(), entries.end()};
    while (!waiting.empty()) {
        const Entry entry = std::move(waiting.front());
        waiting.pop_front();
        const Result<> outcome = step(entry);
        if (outcome) continue;
        if (!is_damage(entry, outcome.error())) return fail(outcome.error());

        if (!has_all_parts(entry)) ++lost;
        const std::vector<Entry> parts = parts_of(entry);
        waiting.insert(waiting.begin(), parts.begin(), parts.end());
    }
    return lost;
}

Failure fail_as_damaged(const Plan& plan) {
    return fail(ErrorCode::io_error, "the history is damaged from {} to {}; other times can still be read",
                format_local_time(plan.entries.front().start), format_local_time(plan.entries.back().end));
}

Result<ImagePtr> read_image(const Plan& plan) {
    CatalogReader reader{*plan.catalog};
    ImagePtr image;
    std::size_t damaged = plan.unlisted_after.size();
    const auto add = [&](const Entry& entry) -> Result<> {
        const ImagePtr next = WEFT_TRY(reader.load(entry));
        damaged += next->damaged;
        image = image ? history::merge(*image, *next) : next;
        return {};
    };
    const std::size_t lost = WEFT_TRY(reader.for_each_sound(plan.entries, add));
    damaged += lost;
    if (!image) return fail_as_damaged(plan);
    if (damaged == 0 && (!image->merged || image->merged->resolution == plan.resolution)) return image;

    history::Image range = *image;
    range.damaged = damaged;
    if (range.merged) range.merged->resolution = plan.resolution;
    return std::make_shared<const history::Image>(std::move(range));
}

Result<CatalogPtr> read_catalog(const std::filesystem::path& path) {
    const auto read = [&]() -> Result<CatalogPtr> {
        HistoryFile file = WEFT_TRY(HistoryFile::open_to_read(path));
        Listing listing = WEFT_TRY(file.list());
        auto catalog = std::make_shared<Catalog>();
        catalog->file = path;
        *catalog->is_damaged = file.is_cut_short() || !listing.unlisted_after.empty();
        catalog->entries = std::move(listing.entries);
        catalog->unlisted_after = std::move(listing.unlisted_after);
        catalog->file_bytes = WEFT_TRY(file.bytes_in_use());
        return catalog;
    };
    Result<CatalogPtr> catalog = read();
    if (catalog || !store::is_damage(catalog.error())) return catalog;
    return fail(ErrorCode::io_error, "{} is damaged, or is not a history of Weft's", path.native());
}

}  // namespace weft::archive
