// Turns sweeps into stored images, makes coarser ones of those, and keeps the file within its limits. Every
// call blocks. None fails: what goes wrong becomes a problem to report, and is tried again with the next
// image.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <vector>

#include "archive/history_file.hpp"
#include "base/problem.hpp"

namespace weft::archive {

// The last sweep that the folder holds, as far as that can be read.
history::ImageId last_stored_sweep(const std::filesystem::path& folder);

class Writer {
public:
    Writer(const std::filesystem::path& folder, config::HistorySettings settings);

    void configure(const config::HistorySettings& settings) { settings_ = settings; }
    void look();  // at what an earlier run left, without creating anything
    void add(const history::ImagePtr& sweep);
    void flush();  // stores the fine image that is being gathered, however short

    CatalogPtr catalog() const;
    std::vector<Problem> problems() const;

private:
    template <class Step>
    void attempt(const Step& step);
    Result<HistoryFile*> open();
    void close();
    Result<> set_aside();

    Result<> store_gathered(HistoryFile& file);
    Result<> append(HistoryFile& file, Tier tier, const history::ImagePtr& image);
    Result<> roll_up(HistoryFile& file, std::optional<WallTime> goes_on_at);
    std::vector<Entry> awaiting_roll_up(Tier finer, Tier coarser) const;
    Result<> prune(HistoryFile& file, std::uint64_t limit);
    void list_damaged_files();
    void remove_damaged_files() const;

    std::filesystem::path path_;
    config::HistorySettings settings_;
    std::optional<HistoryFile> file_;
    Catalog stored_;
    Catalog set_aside_;  // of all the damaged files
    RouteEncoder routes_;

    history::ImagePtr
        gathered_;  // grows for as long as it cannot be stored, so a full disk costs only detail
    std::map<Tier, Entry> chain_ends_;  // each with its image
    std::optional<Error> failure_;
    std::optional<std::uint64_t>
        size_at_shortage_;  // while the disk is short of space: the size to stay within
};

}  // namespace weft::archive
