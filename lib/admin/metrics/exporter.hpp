// Answers Prometheus from what the manager knows already, so a scrape sends nothing to the fabric.
// For the event loop's thread.
#pragma once

#include <memory>

#include "admin/api.hpp"
#include "admin/metrics/image_metrics.hpp"
#include "admin/visibility.hpp"

namespace weft::admin {

class Exporter {
public:
    // All of these must outlive it. `control` may be null.
    Exporter(EventLoop& loop, const View& view, const Control* control, const history::History& history)
        : loop_(loop),
          view_(view),
          control_(control),
          history_(history),
          worker_(loop.make_worker("metrics")) {}

    Task<Result<api::Response>> scrape(MetricDetail detail);
    // Only the series of a tenant's own partitions and ports.
    OffLoop<api::Response> scrape_for(history::OwnsKey owns, LostCablesSource lost,
                                      MetricDetail detail) const;

private:
    history::ImagePtr latest_image(sm::Role role) const;

    EventLoop& loop_;
    const View& view_;
    const Control* control_;
    const history::History& history_;
    ImageMetrics image_metrics_;      // only the worker touches it
    std::unique_ptr<Worker> worker_;  // its own, so that scrapers delay no administrator
};

}  // namespace weft::admin
