#include "admin/port_sets.hpp"

#include "admin/describe.hpp"
#include "history/statistics.hpp"

namespace weft::admin {
namespace {

api::Spread describe_spread(const history::Spread& spread) {
    return {spread.mean(), spread.least, spread.most};
}

api::Sum describe_sum(const history::Spread& spread) {
    return {describe_spread(spread), spread.samples > 0 ? std::optional{spread.total} : std::nullopt};
}

api::Traffic describe_traffic(const history::TrafficStatistics& traffic) {
    return {.samples = traffic.bytes_per_second.samples,
            .without_data = traffic.without_data,
            .shared = traffic.shared,
            .whole_port_samples = traffic.whole_port,
            .lower_bound_samples = traffic.saturated,
            .bytes_per_second = describe_sum(traffic.bytes_per_second),
            .packets_per_second = describe_sum(traffic.packets_per_second),
            .utilization_percent = describe_spread(traffic.utilization_percent),
            .buckets = {traffic.buckets.begin(), traffic.buckets.end()}};
}

api::Side describe_side(const history::SideStatistics& side, const history::Thresholds& thresholds) {
    const auto name_of = [](wire::LinkRate rate) { return api::Word{to_string(rate)}; };
    api::Side described{.ports = side.ports,
                        .min_rate = if_any(side.slowest, name_of),
                        .max_rate = if_any(side.fastest, name_of),
                        .send = describe_traffic(side.sent),
                        .max_discards_percent = side.worst_discards_percent};
    for (std::size_t at = 0; at < side.errors.size(); ++at) {
        const history::Measure measure = history::error_categories.at(at);
        const history::CategoryStatistics& errors = side.errors.at(at);
        api::ErrorCategory category{is_supported(measure), threshold_of(measure, thresholds), errors.worst};
        if (category.supported) category.buckets.emplace(errors.buckets.begin(), errors.buckets.end());
        described.errors.emplace_back(to_string(measure), std::move(category));
    }
    return described;
}

}  // namespace

api::Summary describe_summary(const Scope& scope, const history::PortSet& set, bool with_statistics) {
    api::Summary summary{.ports = set.ports().size()};
    if (!with_statistics) return summary;
    const history::Statistics statistics = summarise(*scope.image, set, *scope.criteria);
    summary.statistics =
        api::Statistics{.internal = describe_side(statistics.internal, scope.criteria->thresholds),
                        .external = describe_side(statistics.external, scope.criteria->thresholds),
                        .injected_bytes_per_second = statistics.injected_bytes_per_second,
                        .no_response_ports = statistics.no_response_ports,
                        .unknown_peer_ports = statistics.unknown_peer_ports};
    summary.statistics->external.receive = describe_traffic(statistics.received);
    return summary;
}

Result<OffLoop<api::PortPage>> list_member_ports(const Call& call, const ScopeChoice& choice,
                                                 api::Page page) {
    return answer_in_scope<api::PortPage>(call, choice, [page](const Scope& scope) {
        const std::vector<fabric::PortIndex> ports = scope.members().in_lid_order(scope.fabric());
        return api::PortPage{
            scope.describe(), ports.size(),
            list_of(on_page(ports, page), std::bind_front(describe_read_port, std::cref(*scope.image)))};
    });
}

}  // namespace weft::admin
