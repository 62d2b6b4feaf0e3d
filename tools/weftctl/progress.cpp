#include "weftctl/progress.hpp"

#include "base/units.hpp"

namespace weft::ctl {

Progress::Progress(ShowProgress show, std::string activity, Duration interval)
    : activity_(std::move(activity)) {
    if (!show) return;
    ticker_ = std::jthread{[this, show = std::move(show), interval](const std::stop_token& stop) {
        tick(stop, show, interval);
    }};
}

void Progress::update(std::string activity) {
    const std::scoped_lock lock{mutex_};
    activity_ = std::move(activity);
}

void Progress::tick(const std::stop_token& stop, const ShowProgress& show, Duration interval) {
    std::unique_lock lock{mutex_};
    Duration elapsed{};
    while (!stopping_.wait_for(lock, stop, interval, [&] { return stop.stop_requested(); })) {
        elapsed += interval;
        show(fmt::format("{} ({})", activity_, format_duration(elapsed)));
    }
    if (elapsed > Duration{}) show("");
}

}  // namespace weft::ctl
