// The history on disk, as the event loop sees it: images go in, and a catalog comes out. All work on the disk
// is on a thread of its own, so a slow, full or damaged one delays nothing else.
#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "archive/catalog.hpp"
#include "base/event_loop.hpp"
#include "base/log.hpp"
#include "base/problem.hpp"

namespace weft::archive {

class Archive {
public:
    static constexpr std::size_t most_waiting =
        16;  // images; further ones are dropped until the disk catches up

    Archive(EventLoop& loop, Log log, const std::filesystem::path& folder,
            const config::HistorySettings& settings);
    Archive(const Archive&) = delete;
    Archive& operator=(const Archive&) = delete;
    ~Archive();  // stores everything that it was given

    void configure(const config::HistorySettings& settings) {
        settings_ = settings;
    }  // from the next image on
    void add(history::ImagePtr image);

    CatalogPtr catalog() const { return catalog_; }  // null if the history is off, or not read yet
    std::vector<Problem> problems() const;

private:
    struct WorkerState;

    void start_work();
    void finish_work();

    Log log_;
    config::HistorySettings settings_;
    CatalogPtr catalog_;
    std::vector<Problem> problems_;
    std::vector<history::ImagePtr> waiting_;
    std::size_t dropped_ = 0;  // since the disk last kept up
    bool is_working_ = false;

    std::unique_ptr<WorkerState> worker_state_;  // the worker's while it works; null if the history is off
    std::unique_ptr<Worker> worker_;
};

}  // namespace weft::archive
