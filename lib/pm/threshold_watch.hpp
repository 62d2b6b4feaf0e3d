// Turns scores that cross their thresholds into events: one when a port's trouble begins, one when it ends.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <vector>

#include "base/events.hpp"
#include "history/measures.hpp"

namespace weft::pm {

// Remembers which ports are in trouble. For one thread.
class ThresholdChecker {
public:
    // For each image, category and direction. The worst are named, and one more event counts the rest.
    static constexpr std::size_t most_named = 10;
    // Errors come in bursts, so one quiet image does not end the trouble.
    static constexpr unsigned calm_images_to_recover = 3;

    std::vector<Event> review(const history::Image& image, const history::Criteria& criteria);

private:
    struct Breach {
        bool was_named = false;
        unsigned calm_images = 0;
    };
    using Breaches = std::map<fabric::PortId, Breach>;
    class Review;

    std::map<history::Measure, Breaches> troubles_;
};

// For the event loop's thread. The judging is done on a worker.
class ThresholdWatch {
public:
    // The events must outlive it.
    ThresholdWatch(EventLoop& loop, Events& events)
        : events_(events), worker_(loop.make_worker("thresholds")) {}

    // An image that comes while the last is still being judged is passed over, so that none pile up.
    void review(history::ImagePtr image, history::CriteriaPtr criteria);

private:
    Events& events_;
    bool is_busy_ = false;
    ThresholdChecker checker_;  // only the worker touches it
    std::unique_ptr<Worker> worker_;
};

}  // namespace weft::pm
