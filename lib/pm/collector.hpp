// The performance manager: every interval it sweeps the counters and adds an image to the history.
// For the event loop's thread. It talks to devices there, and does the arithmetic on a worker.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

#include "base/event_loop.hpp"
#include "base/log.hpp"
#include "base/problem.hpp"
#include "base/task_group.hpp"
#include "base/waiting.hpp"
#include "config/settings.hpp"
#include "fabric/snapshot.hpp"
#include "history/history.hpp"
#include "mad/dispatcher.hpp"
#include "pm/counter_store.hpp"
#include "pm/sweeper.hpp"

namespace weft::pm {

class Collector {
public:
    // The dispatcher and the history must outlive it. It keeps the history's limits as the settings say.
    // Totals and user counters outlast it in `state_folder`, unless that is empty.
    Collector(EventLoop& loop, mad::Dispatcher& dispatcher, Log log, history::History& history,
              config::CounterSettings settings, const std::filesystem::path& state_folder = {},
              LastStoredImage last_stored = {});

    // The first snapshot starts a sweep at once, and later ones serve the next. Null stops all polling.
    void on_snapshot(std::shared_ptr<const fabric::Snapshot> snapshot, history::Managers managers = {});
    void configure(config::CounterSettings settings);
    // Beside another manager the counters are not ours to clear: then only Gets are sent, and narrow counters
    // are left to saturate.
    void allow_clears(bool allowed) { sweeper_.allow_clears(allowed); }

    std::vector<Problem> problems() const { return problems_; }

    // The live image, with user counters for totals: the ports' own, or those of one virtual fabric.
    Task<Result<history::ImagePtr>> user_counters(std::optional<std::string> virtual_fabric);
    // Ends once it is on disk, with the number of ports.
    Task<Result<std::size_t>> clear_user_counters(history::Clearing clearing);

private:
    void start_or_stop();
    Task<> collect();
    Task<> take_image();
    void review_sweep(Duration took);

    EventLoop& loop_;
    Log log_;
    history::History& history_;
    config::CounterSettings settings_;
    std::shared_ptr<const fabric::Snapshot> snapshot_;
    fabric::Snapshot last_swept_;  // packed, as images are
    history::Managers managers_;
    std::vector<Problem> problems_;
    std::vector<Problem> disk_problems_;
    Sweeper sweeper_;
    Signal reconfigured_;
    CounterStore counters_;  // only the worker touches it
    std::unique_ptr<Worker> worker_;
    std::optional<TaskGroup> running_;
};

}  // namespace weft::pm
