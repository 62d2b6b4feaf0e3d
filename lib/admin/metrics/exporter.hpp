// Answers Prometheus from what the manager knows already, so a scrape sends nothing to the fabric.
// For the event loop's thread.
#pragma once

#include <memory>

#include "admin/api.hpp"
#include "admin/metrics/image_metrics.hpp"

namespace weft::admin {

class Exporter {
public:
    // All three must outlive it.
    Exporter(EventLoop& loop, const Control& control, const history::History& history)
        : loop_(loop), control_(control), history_(history), worker_(loop.make_worker("metrics")) {}

    Task<Result<Response>> scrape(MetricDetail detail);

private:
    EventLoop& loop_;
    const Control& control_;
    const history::History& history_;
    ImageMetrics image_metrics_;      // only the worker touches it
    std::unique_ptr<Worker> worker_;  // its own, so that scrapers delay no administrator
};

}  // namespace weft::admin
