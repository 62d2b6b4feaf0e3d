#include "archive/writer.hpp"

#include <algorithm>
#include <ranges>

#include "archive/reader.hpp"
#include "base/byte_size.hpp"
#include "base/file.hpp"
#include "base/text.hpp"
#include "history/merge.hpp"

namespace weft::archive {
namespace {

namespace fs = std::filesystem;

// Longer chains take less space, and longer to read.
constexpr std::ptrdiff_t longest_chain = 20;
constexpr std::string_view damaged_prefix = "damaged-";
constexpr std::string_view file_suffix = ".db";

// Stored images end where the clock passes a multiple of their interval, so that they fit round times.
bool in_same_step(WallTime one, WallTime other, Duration interval) {
    return one.time_since_epoch() / interval == other.time_since_epoch() / interval;
}

bool is_present(const fs::path& path) {
    std::error_code ignored;
    return fs::exists(path, ignored);
}

std::vector<fs::path> damaged_files(const fs::path& folder) {
    std::vector<fs::path> files;
    std::error_code error;
    for (fs::directory_iterator file{folder, error}; !error && file != fs::directory_iterator{};
         file.increment(error)) {
        const std::string name = file->path().filename();
        if (name.starts_with(damaged_prefix) && name.ends_with(file_suffix)) files.push_back(file->path());
    }
    std::ranges::sort(files);
    return files;
}

struct Chain {
    std::int64_t id = 0;
    Tier tier{};
    double age = 0;  // of its newest image, as a share of the time for which its tier is kept
};

// An image's age is the length of the later ones of its tier, so the time of day plays no part.
std::vector<Chain> oldest_first(const std::vector<Entry>& entries, const config::HistorySettings& settings) {
    std::map<std::int64_t, Chain> ages;
    std::map<Tier, Duration> later;
    for (const Entry& entry : entries | std::views::reverse) {
        const Retention retention = retention_of(entry.tier, settings);
        // An image must last until it has gone into a coarser one.
        const Tier next = entry.tier == Tier::fine ? Tier::coarse : Tier::summary;
        const Duration keep = std::max(retention.keep, retention_of(next, settings).interval);
        ages.try_emplace(entry.chain,
                         Chain{entry.chain, entry.tier, to_seconds(later[entry.tier]) / to_seconds(keep)});
        later[entry.tier] += entry.is_steady ? entry.span() : std::min(entry.span(), 2 * retention.interval);
    }
    std::vector<Chain> chains;
    chains.reserve(ages.size());
    for (const auto& [id, chain] : ages) chains.push_back(chain);
    std::ranges::stable_sort(chains, std::greater{}, &Chain::age);
    return chains;
}

fs::path file_in(const fs::path& folder) {
    return folder / fmt::format("history{}", file_suffix);
}

}  // namespace

history::ImageId last_stored_sweep(const fs::path& folder) {
    history::ImageId last;
    std::vector<fs::path> files{file_in(folder)};
    std::ranges::move(damaged_files(folder), std::back_inserter(files));
    for (const fs::path& file : files) {
        const Result<CatalogPtr> catalog = read_catalog(file);
        if (!catalog) continue;
        for (const Entry& entry : (*catalog)->entries) last = std::max(last, entry.sweeps.last);
    }
    return last;
}

Writer::Writer(const fs::path& folder, config::HistorySettings settings)
    : path_(file_in(folder)), settings_(settings) {}

template <class Step>
void Writer::attempt(const Step& step) {
    const auto run = [&]() -> Result<> {
        if (*stored_.is_damaged) WEFT_TRY(set_aside());
        return step(*WEFT_TRY(open()));
    };
    Result<> outcome = run();
    if (!outcome && store::is_damage(outcome.error())) {
        *stored_.is_damaged = true;
        outcome = run();
    }
    failure_ = outcome ? std::nullopt : std::optional{outcome.error()};
}

Result<HistoryFile*> Writer::open() {
    if (file_ && is_present(path_)) return &*file_;
    close();
    std::error_code error;
    fs::create_directories(path_.parent_path(), error);
    if (error) return fail_with_errno(error.value(), "cannot make " + path_.parent_path().native());
    HistoryFile file = WEFT_TRY(HistoryFile::open_to_write(path_));
    Listing listing = WEFT_TRY(file.list());
    if (!listing.unlisted_after.empty()) return file.damaged();
    stored_.entries = std::move(listing.entries);
    stored_.file_bytes = WEFT_TRY(file.bytes_in_use());
    return &file_.emplace(std::move(file));
}

void Writer::close() {
    file_.reset();
    stored_ = {};
    chain_ends_.clear();
}

Result<> Writer::set_aside() {
    close();
    fs::path aside;
    for (unsigned number = 1; aside.empty() || is_present(aside); ++number) {
        aside = path_.parent_path() / fmt::format("{}{}{}", damaged_prefix, number, file_suffix);
    }
    return store::move_database(path_, aside);
}

void Writer::list_damaged_files() {
    const std::vector<fs::path> files = damaged_files(path_.parent_path());
    if (files == set_aside_.damaged_files) return;
    set_aside_ = {.damaged_files = files};
    for (std::size_t place = 0; place < files.size(); ++place) {
        const CatalogPtr catalog =
            read_catalog(files[place])
                .value_or(std::make_shared<const Catalog>(Catalog{.unlisted_after = {history::ImageId{}}}));
        for (const Entry& entry : catalog->entries) set_aside_.entries.emplace_back(entry).file = place + 1;
        std::ranges::copy(catalog->unlisted_after, std::back_inserter(set_aside_.unlisted_after));
    }
}

// All in them is older than what has just been pruned.
void Writer::remove_damaged_files() const {
    for (const fs::path& file : set_aside_.damaged_files) store::remove_database(file);
}

void Writer::look() {
    if (store::was_emptied(path_)) *stored_.is_damaged = true;
    if (is_present(path_)) attempt([](HistoryFile& /*file*/) { return Result<>{}; });
    list_damaged_files();
}

// No stored image spans a gap, which may be a step of the clock.
void Writer::add(const history::ImagePtr& sweep) {
    if (*stored_.is_damaged) look();
    if (gathered_ && gathered_->end != sweep->start) flush();
    gathered_ =
        gathered_ ? history::merge(*moved_in_time(gathered_, sweep->start - gathered_->end), *sweep) : sweep;
    if (!in_same_step(sweep->start, sweep->end, settings_.fine_interval)) flush();
    list_damaged_files();
}

void Writer::flush() {
    if (gathered_) attempt([&](HistoryFile& file) { return store_gathered(file); });
}

Result<> Writer::store_gathered(HistoryFile& file) {
    const history::ImagePtr image = gathered_;
    if (!image) return {};  // it was stored, in a file that has since been set aside
    // The subnet manager's own state is on this disk too.
    std::error_code error;
    const std::uintmax_t available = fs::space(path_, error).available;
    const bool is_short = !error && available < settings_.reserve;
    size_at_shortage_ =
        is_short ? std::optional{size_at_shortage_.value_or(stored_.file_bytes)} : std::nullopt;
    const std::uint64_t limit = std::min(settings_.max_size, size_at_shortage_.value_or(settings_.max_size));

    // Before writing too, or a disk that is full would never be given anything back.
    if (is_short || failure_) WEFT_TRY(prune(file, limit));
    // What a stop, a pause or a step of the clock left unfinished.
    const auto fine =
        std::ranges::find(stored_.entries.rbegin(), stored_.entries.rend(), Tier::fine, &Entry::tier);
    const bool follows = fine != stored_.entries.rend() && fine->end == image->start;
    WEFT_TRY(roll_up(file, follows ? std::optional{image->start} : std::nullopt));
    WEFT_TRY(append(file, Tier::fine, image));
    gathered_ = nullptr;
    WEFT_TRY(roll_up(file, image->end));
    return prune(file, limit);
}

Result<> Writer::append(HistoryFile& file, Tier tier, const history::ImagePtr& image) {
    Entry& last = chain_ends_[tier];
    const std::ptrdiff_t length = std::ranges::count(stored_.entries, last.chain, &Entry::chain);
    const bool follows = last.image && length < longest_chain && can_follow(*image, *last.image);
    EncodedImage encoded = encode_image(*image, follows ? last.image.get() : nullptr);
    encoded.routes = routes_.encode(image->routes);
    stored_.entries.push_back(
        WEFT_TRY(file.add(tier, encoded, follows ? std::optional{last.chain} : std::nullopt)));
    last = stored_.entries.back();
    last.image = image;
    return {};
}

// The parts are read back from the file, so a crash leaves nothing half gathered.
Result<> Writer::roll_up(HistoryFile& file, std::optional<WallTime> goes_on_at) {
    for (const auto& [finer, coarser] :
         {std::pair{Tier::fine, Tier::coarse}, std::pair{Tier::coarse, Tier::summary}}) {
        const std::vector<Entry> parts = awaiting_roll_up(finer, coarser);
        const Duration interval = retention_of(coarser, settings_).interval;
        if (parts.empty() || (goes_on_at && in_same_step(parts.back().start, *goes_on_at, interval)))
            continue;

        ImageLoader loader{file};
        history::ImagePtr whole;
        for (const Entry& part : parts) {
            const history::ImagePtr image = WEFT_TRY(loader.load(part));
            whole = whole ? history::merge(*whole, *image) : image;
        }
        if (loader.has_met_damage()) return file.damaged();
        WEFT_TRY(append(file, coarser, whole));
    }
    return {};
}

std::vector<Entry> Writer::awaiting_roll_up(Tier finer, Tier coarser) const {
    const Duration interval = retention_of(coarser, settings_).interval;
    std::vector<Entry> parts;
    for (auto entry = stored_.entries.rbegin(); entry != stored_.entries.rend() && entry->tier != coarser;
         ++entry) {
        if (entry->tier != finer) continue;
        if (!parts.empty() && (!in_same_step(entry->start, parts.back().start, interval) ||
                               entry->sweeps.last >= parts.back().sweeps.first))
            break;
        parts.push_back(*entry);
    }
    std::ranges::reverse(parts);
    return parts;
}

// Under the size limit all tiers shrink by the same share. The chain that was just written to stays.
Result<> Writer::prune(HistoryFile& file, std::uint64_t limit) {
    stored_.file_bytes = WEFT_TRY(file.bytes_in_use());
    const bool was_too_large = stored_.file_bytes > limit;
    bool has_removed = false;
    for (const Chain& chain : oldest_first(stored_.entries, settings_)) {
        if (chain.age <= 1 && stored_.file_bytes <= limit) break;
        if (chain.id == chain_ends_[Tier::fine].chain) {
            chain_ends_.erase(Tier::fine);  // so that it can go next time
            continue;
        }
        WEFT_TRY(file.remove_chain(chain.id));
        if (chain.tier != Tier::fine) remove_damaged_files();
        std::erase_if(stored_.entries, [&](const Entry& entry) { return entry.chain == chain.id; });
        std::erase_if(chain_ends_, [&](const auto& end) { return end.second.chain == chain.id; });
        stored_.file_bytes = WEFT_TRY(file.bytes_in_use());
        has_removed = true;
    }
    return has_removed || was_too_large ? file.give_back_space() : Result<>{};
}

CatalogPtr Writer::catalog() const {
    auto catalog = std::make_shared<Catalog>(stored_);
    catalog->file = path_;
    catalog->entries.insert(catalog->entries.begin(), set_aside_.entries.begin(), set_aside_.entries.end());
    catalog->damaged_files = set_aside_.damaged_files;
    catalog->unlisted_after = set_aside_.unlisted_after;
    catalog->settings = settings_;
    if (gathered_) catalog->entries.push_back(entry_of(gathered_, Tier::fine));
    return catalog;
}

std::vector<Problem> Writer::problems() const {
    constexpr auto warning = Problem::Severity::warning;
    std::vector<Problem> found;
    if (failure_) {
        found.push_back(
            {"history_not_written", "the history is not being written: " + failure_->message, warning});
    }
    if (size_at_shortage_) {
        found.push_back(
            {"history_disk_full",
             fmt::format(
                 "the disk of {} has less than the {} of history.reserve free, so each new image pushes "
                 "old ones out; free some space",
                 path_.native(), format_byte_size(settings_.reserve)),
             warning});
    }
    for (std::size_t place = 0; place < set_aside_.damaged_files.size(); ++place) {
        const std::size_t listed = std::ranges::count(set_aside_.entries, place + 1, &Entry::file);
        found.push_back({"history_damaged",
                         fmt::format("{} is a damaged history that was set aside; {}",
                                     set_aside_.damaged_files[place].native(),
                                     listed == 0 ? "none of it can be read, so remove it"
                                                 : "queries read what is sound in it, and say what is not; "
                                                   "it goes when it is too old"),
                         warning});
    }
    return found;
}

}  // namespace weft::archive
