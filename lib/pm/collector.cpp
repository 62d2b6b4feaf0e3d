#include "pm/collector.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "base/units.hpp"

namespace weft::pm {

Collector::Collector(EventLoop& loop, mad::Dispatcher& dispatcher, Log log, history::History& history,
                     config::CounterSettings settings)
    : loop_(loop),
      log_(std::move(log)),
      history_(history),
      sweeper_(loop, dispatcher),
      reconfigured_(loop),
      worker_(loop.make_worker("counters")) {
    configure(settings);
}

void Collector::on_snapshot(std::shared_ptr<const fabric::Snapshot> snapshot) {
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
    const auto prepare = [fabric = snapshot_->fabric] {
        return Sweep{.fabric = fabric, .samples = fabric::PerPort<Sample>(fabric->ports().size())};
    };
    Sweep sweep = co_await compute_on(*worker_, prepare);
    co_await sweeper_.fill(sweep, snapshot_->default_pkey_index);

    auto record = [&ledger = ledger_, filled = std::move(sweep), current = snapshot_->fabric]() mutable {
        Sweep owned = std::move(filled);
        drop_renumbered(owned, *current);
        return ledger.record(owned);
    };
    history::ImagePtr image = co_await compute_on(*worker_, std::move(record));
    history_.add(std::move(image), {loop_.now(), loop_.wall_now()});
}

void Collector::review_sweep(Duration took) {
    std::vector<Problem> found;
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
    // Logged when it begins, not in every interval.
    for (const Problem& problem : found) {
        if (std::ranges::count(problems_, problem.code, &Problem::code) == 0)
            log_.warning("{}", problem.message);
    }
    problems_ = std::move(found);
}

}  // namespace weft::pm
