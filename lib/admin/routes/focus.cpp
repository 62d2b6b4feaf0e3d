// The busiest and the worst links of a group, a virtual fabric or a list of hosts.

#include "history/focus.hpp"

#include "admin/describe.hpp"
#include "admin/routes/families.hpp"
#include "admin/scope.hpp"
#include "history/port_report.hpp"

namespace weft::admin {
namespace {

using history::FocusQuery;
using history::Measure;

// The evidence for a score: the events that this port counted in the image.
Json errors_at(const history::Image& image, fabric::PortIndex port) {
    Json errors = Json::object();
    for (const history::CounterInfo& info : history::all_counters) {
        const std::uint64_t count = image.deltas[info.counter][port];
        if (info.unit == history::CounterUnit::events && count > 0) errors.add(info.name, count);
    }
    return errors;
}

Json describe_judged_port(const history::Scorer& scorer, fabric::PortIndex port) {
    Json json = describe_read_port(scorer.image(), port);
    for (const history::MeasureInfo& info : history::all_measures)
        json.add(info.field, scorer(port, info.measure));
    const std::optional<history::Sent> sent = scorer.sent_from(port);
    json.add("xmit_bytes_per_second", sent ? Json(sent->bytes_per_second) : Json());
    json.add("xmit_is_lower_bound", sent && sent->is_saturated);
    json.add("whole_port", !sent || !sent->is_of_level);
    json.add("errors", errors_at(scorer.image(), port));
    return json;
}

Json describe_ranking(const Scope& scope, const history::PortSet& set, const FocusQuery& query) {
    const history::Scorer scorer{*scope.image, query.weights, set.service_level};
    const DescribeEnd describe_end = [&](const fabric::Fabric& /*fabric*/, fabric::PortIndex port) {
        return describe_judged_port(scorer, port);
    };
    const auto describe = [&](const history::FocusLink& link) {
        return describe_link(scope.fabric(), link.port.port, describe_end);
    };
    const history::FocusPage page = focus(*scope.image, set, query);
    return Json::object({
        {"by", to_string(query.by)},
        {"field", history::describe(query.by).field},
        {"supported", is_supported(query.by)},
        {"threshold", threshold_of(query.by, scope.criteria->thresholds)},
        {"lowest", query.lowest_first},
        {"status", scope.arguments.text("status")},
        {"where", scope.arguments.text("where")},
        {"offset", query.offset},
        {"total", page.total},
        {"without_data", page.without_data},
        {"links", Json::array(page.links, describe)},
    });
}

Result<std::vector<FocusQuery>> focus_queries(const Call& call) {
    const Arguments& given = call.arguments;
    FocusQuery query{.weights = call.control.criteria()->weights, .lowest_first = given.flag("lowest")};
    query.offset = given.count("offset").value_or(query.offset);
    query.limit = given.count("limit").value_or(query.limit);
    if (const auto where = given.text("where")) {
        query.where = WEFT_TRY(history::parse_conditions(*where));
        query.by = query.where.list.front().measure;
    }
    if (const auto status = given.text("status")) {
        const auto& names = history::port_status_names;
        query.status = static_cast<history::PortStatus>(std::ranges::find(names, *status) - names.begin());
    }
    if (const auto by = given.text("by")) query.by = WEFT_TRY(history::parse_measure(*by));
    if (query.lowest_first || query.status || given.has("where")) return std::vector{query};

    const std::vector<Measure> overview{Measure::utilization, Measure::integrity, Measure::congestion};
    std::vector<FocusQuery> queries;
    for (const Measure measure : given.has("by") ? std::vector{query.by} : overview) {
        query.by = measure;
        // A sound link is not among the worst.
        query.skip_zero = measure != Measure::utilization && measure != Measure::packet_rate;
        queries.push_back(query);
    }
    return queries;
}

Result<Reply> get_focus(const Call& call) {
    const std::vector<FocusQuery> queries = WEFT_TRY(focus_queries(call));
    return answer_in_scope(call, [queries](const Scope& scope) {
        const history::PortSet set = scope.ports();
        Json json = scope.describe();
        json.add("rankings", Json::array(queries, [&](const auto& query) {
                     return describe_ranking(scope, set, query);
                 }));
        return json;
    });
}

}  // namespace

Routes focus_routes() {
    const Parameter by{.name = "by", .summary = "only this ranking", .choices = history::measure_names()};
    const Parameter lowest{
        .name = "lowest", .summary = "the lowest values first", .type = Parameter::Type::flag};
    const Parameter status{.name = "status",
                           .summary = "only links with an end in this state",
                           .choices = {history::port_status_names.begin(), history::port_status_names.end()}};
    const Parameter where{.name = "where",
                          .summary = "conditions, such as utilization > 80 and congestion > 0"};
    return {
        {.method = "GET",
         .pattern = "/v1/focus",
         .access = Access::read,
         .summary = "Rank the busiest and the worst links",
         .parameters = scope_parameters({by, limit_parameter(), offset_parameter(), lowest, status, where,
                                         group_parameter(false), virtual_fabric_parameter(false),
                                         whole_port_parameter()}),
         .handler = get_focus},
    };
}

}  // namespace weft::admin
