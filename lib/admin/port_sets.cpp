#include "admin/port_sets.hpp"

#include "history/statistics.hpp"

namespace weft::admin {
namespace {

Json describe_spread(const history::Spread& spread, bool adds_up = true) {
    Json json = Json::object({{"mean", spread.mean()}, {"min", spread.least}, {"max", spread.most}});
    if (adds_up) json.add("total", spread.samples > 0 ? Json(spread.total) : Json());
    return json;
}

Json describe_traffic(const history::TrafficStatistics& traffic) {
    return Json::object({
        {"samples", traffic.bytes_per_second.samples},
        {"without_data", traffic.without_data},
        {"whole_port_samples", traffic.whole_port},
        {"lower_bound_samples", traffic.saturated},
        {"bytes_per_second", describe_spread(traffic.bytes_per_second)},
        {"packets_per_second", describe_spread(traffic.packets_per_second)},
        {"utilization_percent", describe_spread(traffic.utilization_percent, false)},
        {"buckets", Json::array(traffic.buckets)},
    });
}

Json describe_side(const history::SideStatistics& side, const history::Thresholds& thresholds) {
    Json errors = Json::object();
    for (std::size_t at = 0; at < side.errors.size(); ++at) {
        const history::Measure category = history::error_categories.at(at);
        errors.add(to_string(category),
                   Json::object({
                       {"supported", is_supported(category)},
                       {"threshold", threshold_of(category, thresholds)},
                       {"max", side.errors.at(at).worst},
                       {"buckets", is_supported(category) ? Json::array(side.errors.at(at).buckets) : Json()},
                   }));
    }
    const auto name_of = [](std::optional<wire::LinkRate> rate) {
        return rate ? Json(to_string(*rate)) : Json();
    };
    return Json::object({
        {"ports", side.ports},
        {"min_rate", name_of(side.slowest)},
        {"max_rate", name_of(side.fastest)},
        {"send", describe_traffic(side.sent)},
        {"errors", errors},
        {"max_discards_percent", side.worst_discards_percent},
    });
}

}  // namespace

void add_summary(Json& json, const Scope& scope, const history::PortSet& set, bool with_statistics) {
    json.add("ports", set.ports().size());
    if (!with_statistics) return;
    const history::Statistics statistics = summarise(*scope.image, set, *scope.criteria);
    Json external = describe_side(statistics.external, scope.criteria->thresholds);
    external.add("receive", describe_traffic(statistics.received));
    json.add("statistics", Json::object({
                               {"internal", describe_side(statistics.internal, scope.criteria->thresholds)},
                               {"external", external},
                               {"no_response_ports", statistics.no_response_ports},
                               {"unknown_peer_ports", statistics.unknown_peer_ports},
                           }));
}

Parameter statistics_parameter() {
    return {.name = "statistics", .summary = "add each entry's statistics", .type = Parameter::Type::flag};
}

Result<Reply> get_member_ports(const Call& call) {
    return answer_in_scope(call, [](const Scope& scope) {
        return describe_page(scope, "ports", scope.ports().in_lid_order(scope.fabric()),
                             [&](fabric::PortIndex port) { return describe_read_port(*scope.image, port); });
    });
}

}  // namespace weft::admin
