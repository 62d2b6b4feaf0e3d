#include "archive/archive.hpp"

#include <algorithm>

#include "archive/writer.hpp"
#include "base/text.hpp"

namespace weft::archive {

struct Archive::WorkerState {
    Writer writer;
    std::vector<history::ImagePtr> images;
    CatalogPtr catalog;
    std::vector<Problem> problems;

    void work() {
        if (!catalog) writer.look();
        for (const history::ImagePtr& image : std::exchange(images, {})) writer.add(image);
        catalog = writer.catalog();
        problems = writer.problems();
    }
};

Archive::Archive(EventLoop& loop, Log log, const std::filesystem::path& folder,
                 const config::HistorySettings& settings)
    : log_(std::move(log)), settings_(settings) {
    if (!settings.enabled) return;
    worker_state_ = std::make_unique<WorkerState>(WorkerState{Writer{folder, settings}});
    worker_ = loop.make_worker("history");
    start_work();
}

// NOLINTNEXTLINE(bugprone-exception-escape): only a bug or a lack of memory throws, as on the worker
Archive::~Archive() {
    if (!worker_state_) return;
    worker_.reset();
    worker_state_->images.insert(worker_state_->images.end(), waiting_.begin(), waiting_.end());
    worker_state_->work();
    worker_state_->writer.flush();
}

void Archive::add(history::ImagePtr image) {
    if (!worker_state_) return;
    if (waiting_.size() == most_waiting) {
        if (dropped_++ == 0) log_.warning("the disk is too slow for the history, so images are left out");
        return;
    }
    waiting_.push_back(std::move(image));
    if (is_working_) return;
    dropped_ = 0;
    start_work();
}

void Archive::start_work() {
    is_working_ = true;
    worker_state_->writer.configure(settings_);
    worker_state_->images = std::exchange(waiting_, {});
    worker_->submit([&worker_state = *worker_state_] { worker_state.work(); }, [this] { finish_work(); });
}

void Archive::finish_work() {
    is_working_ = false;
    for (const Problem& problem : worker_state_->problems) {
        if (std::ranges::count(problems_, problem) == 0) log_.warning("{}", problem.message);
    }
    problems_ = worker_state_->problems;
    catalog_ = worker_state_->catalog;
    if (!waiting_.empty()) start_work();
}

std::vector<Problem> Archive::problems() const {
    std::vector<Problem> found = problems_;
    if (dropped_ > 0) {
        found.push_back(
            {"history_behind",
             fmt::format("the disk is too slow for the history, which lacks {}", counted(dropped_, "image")),
             Problem::Severity::warning});
    }
    return found;
}

}  // namespace weft::archive
