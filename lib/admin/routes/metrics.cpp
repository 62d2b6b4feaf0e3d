// Prometheus metrics.
#include <algorithm>

#include "admin/metrics/exporter.hpp"
#include "admin/routes/families.hpp"
#include "admin/visibility.hpp"
#include "api/manager.hpp"

namespace weft::admin {
namespace {

Later<Ready<Response>> get_metrics(const Call& call, const api::GetMetrics& request) {
    const std::vector<std::string_view> names = api::metric_details();
    const auto detail =
        static_cast<MetricDetail>(std::ranges::find(names, request.detail.value_or("full")) - names.begin());
    if (history::OwnsKey owns = tenants_keys(call.caller))
        co_return call.exporter.scrape_for(std::move(owns), lost_cables_source(call), detail);
    // Converting one Result into another would leak: tl::expected 1.0 overwrites a default value undestroyed.
    Result<Response> response = co_await call.exporter.scrape(detail);
    if (!response) co_return fail(response.error());
    co_return *std::move(response);
}

}  // namespace

Routes metrics_routes() {
    return {route<api::GetMetrics>(get_metrics), route<api::Scrape>(get_metrics)};
}

}  // namespace weft::admin
