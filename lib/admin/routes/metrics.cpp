// Prometheus metrics.
#include <algorithm>

#include "admin/metrics/exporter.hpp"
#include "admin/routes/families.hpp"

namespace weft::admin {
namespace {

Result<Reply> get_metrics(const Call& call) {
    const std::string name = call.arguments.text("detail").value_or("full");
    const auto level = std::ranges::find(metric_detail_names, name) - metric_detail_names.begin();
    return call.exporter.scrape(static_cast<MetricDetail>(level));
}

Route metrics_at(std::string_view pattern) {
    return {.method = "GET",
            .pattern = pattern,
            .access = Access::read,
            .summary = "Give the manager's health and the latest counters, as Prometheus reads them",
            .parameters = {{.name = "detail",
                            .summary = "How much to say about each port; by default, full",
                            .choices = {metric_detail_names.begin(), metric_detail_names.end()}}},
            .handler = get_metrics,
            .reply_type = "text/plain"};
}

}  // namespace

Routes metrics_routes() {
    return {metrics_at("/v1/metrics"), metrics_at("/metrics")};
}

}  // namespace weft::admin
