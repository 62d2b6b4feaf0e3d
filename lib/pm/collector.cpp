#include "pm/collector.hpp"

#include <algorithm>

#include "base/problem_log.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "fabric/packing.hpp"

namespace weft::pm {

Collector::Collector(EventLoop& loop, mad::Dispatcher& dispatcher, Log log, history::History& history,
                     config::CounterSettings settings, const std::filesystem::path& state_folder,
                     LastStoredImage last_stored)
    : loop_(loop),
      log_(std::move(log)),
      history_(history),
      sweeper_(loop, dispatcher),
      reconfigured_(loop),
      counters_(state_folder, std::move(last_stored)),
      worker_(loop.make_worker("counters")) {
    configure(settings);
}

void Collector::on_snapshot(std::shared_ptr<const fabric::Snapshot> snapshot, history::Managers managers) {
    managers_ = std::move(managers);
    snapshot_ = std::move(snapshot);
    start_or_stop();
}

void Collector::configure(config::CounterSettings settings) {
    settings_ = settings;
    history_.set_limits(
        {.images = settings.images, .frozen_images = settings.frozen_images, .lease = settings.freeze_lease});
    sweeper_.set_interval(settings.interval);
    reconfigured_.notify_all();
    start_or_stop();
}

void Collector::start_or_stop() {
    if (!snapshot_ || !settings_.enabled) {
        running_.reset();
        problems_.clear();
    } else if (!running_) {
        running_.emplace().spawn(collect());
    }
}

// Sweeps start on a fixed beat. One that overruns makes the next wait for the following beat, so a fabric
// that is too slow for the interval still gets a rest.
Task<> Collector::collect() {
    TimePoint beat = loop_.now();
    while (true) {
        const TimePoint started = loop_.now();
        co_await take_image();
        const TimePoint finished = loop_.now();
        review_sweep(finished - started);

        const auto next_beat = [&] {
            return finished - (finished - beat) % settings_.interval + settings_.interval;
        };
        while (loop_.now() < next_beat()) co_await reconfigured_.wait_until(next_beat());
        beat = next_beat();
    }
}

Task<> Collector::take_image() {
    // The samples of a large fabric are megabytes, so the worker both makes and frees them.
    auto prepare = [snapshot = snapshot_, last = last_swept_, managers = managers_] {
        return prepare_sweep(packed(snapshot, last), managers);
    };
    Sweep sweep = co_await compute_on(*worker_, std::move(prepare));
    last_swept_ = *sweep.snapshot;
    co_await sweeper_.fill(sweep);

    auto record = [&counters = counters_, filled = std::move(sweep), current = snapshot_->fabric]() mutable {
        Sweep owned = std::move(filled);
        drop_renumbered(owned, *current);
        return counters.record(owned);
    };
    CounterStore::Recorded recorded = co_await compute_on(*worker_, std::move(record));
    disk_problems_ = std::move(recorded.problems);
    history::ImagePtr image = std::move(recorded.image);
    history_.add(std::move(image), {loop_.now(), loop_.wall_now()});
}

Task<Result<history::ImagePtr>> Collector::user_counters(std::optional<std::string> virtual_fabric) {
    return compute_on(*worker_, [&counters = counters_, name = std::move(virtual_fabric)] {
        return counters.user_counters(name);
    });
}

Task<Result<std::size_t>> Collector::clear_user_counters(history::Clearing clearing) {
    return compute_on(*worker_, [&counters = counters_, what = std::move(clearing)] {
        return counters.clear_user_counters(what);
    });
}

void Collector::review_sweep(Duration took) {
    std::vector<Problem> found = disk_problems_;
    if (const auto& missed = sweeper_.missed_nodes(); !missed.empty()) {
        found.push_back({"counters_stale",
                         fmt::format("the counters of {} could not be read and are stale: {}",
                                     counted(missed.size(), "node"), listed(missed)),
                         Problem::Severity::warning});
    }
    if (took > settings_.interval) {
        found.push_back(
            {"counters_overrun",
             fmt::format("reading the counters took {}, so images are further apart than the {} of "
                         "counters.interval",
                         format_duration(std::chrono::ceil<std::chrono::milliseconds>(took)),
                         format_duration(settings_.interval)),
             Problem::Severity::warning});
    }
    // The figures in a message change with every sweep, which makes it no new problem.
    for (Problem& known : problems_) {
        const auto same = std::ranges::find(found, known.code, &Problem::code);
        if (same != found.end()) known = *same;
    }
    log_problem_changes(log_, problems_, found);
    problems_ = std::move(found);
}

}  // namespace weft::pm
