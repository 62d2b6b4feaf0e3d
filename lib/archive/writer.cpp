#include "archive/writer.hpp"

#include <algorithm>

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

std::vector<std::string> damaged_files(const fs::path& folder) {
    std::vector<std::string> files;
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
    double age = 0;  // of its newest image, as a share of the time for which its tier is kept
};

std::vector<Chain> oldest_first(const std::vector<Entry>& entries, const config::HistorySettings& settings,
                                WallTime now) {
    std::map<std::int64_t, double> ages;
    for (const Entry& entry : entries) {
        // An image must last until it has gone into a coarser one.
        const Tier next = entry.tier == Tier::fine ? Tier::coarse : Tier::summary;
        const Duration keep =
            std::max(retention_of(entry.tier, settings).keep, retention_of(next, settings).interval);
        ages[entry.chain] = to_seconds(now - entry.end) / to_seconds(keep);
    }
    std::vector<Chain> chains;
    chains.reserve(ages.size());
    for (const auto& [id, age] : ages) chains.push_back({id, age});
    std::ranges::stable_sort(chains, std::greater{}, &Chain::age);
    return chains;
}

}  // namespace

Writer::Writer(const fs::path& folder, config::HistorySettings settings)
    : path_(folder / fmt::format("history{}", file_suffix)), settings_(settings) {}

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
    stored_.entries = WEFT_TRY(file.entries());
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
    // The log goes first: left behind, it would be taken for the new file's.
    for (const char* companion : {"-wal", "-shm", ""}) {
        const fs::path from = path_.native() + companion;
        std::error_code error;
        if (is_present(from)) fs::rename(from, aside.native() + companion, error);
        if (error)
            return fail_with_errno(error.value(), "cannot set the damaged " + from.native() + " aside");
    }
    return {};
}

void Writer::look() {
    if (is_present(path_)) attempt([](HistoryFile& /*file*/) { return Result<>{}; });
}

void Writer::add(const history::ImagePtr& sweep) {
    if (*stored_.is_damaged) look();
    if (gathered_ && !in_same_step(gathered_->end, sweep->start, settings_.fine_interval))
        flush();  // after a pause
    gathered_ = gathered_ ? history::merge(*gathered_, *sweep) : sweep;
    if (!in_same_step(sweep->start, sweep->end, settings_.fine_interval)) flush();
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
    if (is_short || failure_) WEFT_TRY(prune(file, image->end, limit));
    WEFT_TRY(roll_up(file, image->start));  // what a stop or a pause left unfinished
    WEFT_TRY(append(file, Tier::fine, image));
    gathered_ = nullptr;
    WEFT_TRY(roll_up(file, image->end));
    return prune(file, image->end, limit);
}

Result<> Writer::append(HistoryFile& file, Tier tier, const history::ImagePtr& image) {
    Entry& last = chain_ends_[tier];
    const std::ptrdiff_t length = std::ranges::count(stored_.entries, last.chain, &Entry::chain);
    const bool follows = last.image && length < longest_chain && can_follow(*image, *last.image);
    const EncodedImage encoded = encode_image(*image, follows ? last.image.get() : nullptr);
    stored_.entries.push_back(
        WEFT_TRY(file.add(tier, encoded, follows ? std::optional{last.chain} : std::nullopt)));
    last = stored_.entries.back();
    last.image = image;
    return {};
}

// The parts are read back from the file, so a crash leaves nothing half gathered.
Result<> Writer::roll_up(HistoryFile& file, WallTime now) {
    for (const auto& [finer, coarser] :
         {std::pair{Tier::fine, Tier::coarse}, std::pair{Tier::coarse, Tier::summary}}) {
        const std::vector<Entry> parts = awaiting_roll_up(finer, coarser);
        if (parts.empty() || in_same_step(parts.back().start, now, retention_of(coarser, settings_).interval))
            continue;
        WEFT_TRY(append(file, coarser, WEFT_TRY(ImageLoader{file}.merge(parts))));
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
Result<> Writer::prune(HistoryFile& file, WallTime now, std::uint64_t limit) {
    stored_.file_bytes = WEFT_TRY(file.bytes_in_use());
    const bool was_too_large = stored_.file_bytes > limit;
    bool has_removed = false;
    for (const Chain& chain : oldest_first(stored_.entries, settings_, now)) {
        if (chain.age <= 1 && stored_.file_bytes <= limit) break;
        if (chain.id == chain_ends_[Tier::fine].chain) {
            chain_ends_.erase(Tier::fine);  // so that it can go next time
            continue;
        }
        WEFT_TRY(file.remove_chain(chain.id));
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
    report(found,
           {"history_damaged",
            "a damaged history was set aside; read what is sound with weftctl --history, then remove it",
            warning},
           damaged_files(path_.parent_path()));
    return found;
}

}  // namespace weft::archive
