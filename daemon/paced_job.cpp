#include "daemon/paced_job.hpp"

#include <algorithm>

namespace weft::daemon {
namespace {

// Rests add up until they are worth taking, so a lone client never waits for one.
constexpr Duration shortest_rest = 2ms;
// What took longer than this was more likely a stopped process than work.
constexpr Duration longest_rest = 250ms;

}  // namespace

Result<> PacedJob::start() {
    std::vector<Watch> watches;
    watches.reserve(descriptors_.size());
    for (const int descriptor : descriptors_)
        watches.push_back(WEFT_TRY(loop_.watch(descriptor, [this] { run(); })));
    watches_ = std::move(watches);
    return {};
}

// On a timer, because a watch cannot be ended from inside its own callback.
void PacedJob::run_soon() {
    if (next_.is_pending()) return;
    next_ = loop_.after(0s, [this] {
        if (!needs_rest()) {
            run();
            return;
        }
        watches_.clear();
        next_ = loop_.at(rested_at_, [this] {
            if (!start()) rest_for(longest_rest);
            run();
        });
    });
}

void PacedJob::rest_for(Duration span) {
    rested_at_ = std::max(rested_at_, loop_.now() + span);
}

void PacedJob::run() {
    if (needs_rest()) {
        run_soon();
        return;
    }
    const TimePoint started = loop_.now();
    job_();
    const TimePoint ended = loop_.now();
    rested_at_ =
        std::min(std::max(rested_at_, started) + (ended - started) * 100 / percent_, ended + longest_rest);
}

bool PacedJob::needs_rest() const {
    return rested_at_ > loop_.now() + shortest_rest;
}

}  // namespace weft::daemon
