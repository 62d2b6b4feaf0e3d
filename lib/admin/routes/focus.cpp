// The busiest and the worst links of a group, a virtual fabric or a list of hosts.

#include "history/focus.hpp"

#include "admin/describe.hpp"
#include "admin/routes/families.hpp"
#include "admin/scope.hpp"
#include "api/focus.hpp"
#include "history/port_report.hpp"

namespace weft::admin {
namespace {

using history::FocusQuery;
using history::Measure;

api::Ranking describe_ranking(const Scope& scope, const history::PortSet& set, const FocusQuery& query,
                              const api::GetFocus& request) {
    const history::Scorer scorer{*scope.image, query.weights, set.share};
    const auto describe = [&](const history::FocusLink& link) {
        return describe_link(scope.fabric(), link.port.port,
                             [&](fabric::PortIndex end) { return describe_judged_port(scorer, end); });
    };
    const history::FocusPage page = focus(*scope.image, set, query);
    return {.by = to_string(query.by),
            .field = history::describe(query.by).field,
            .supported = is_supported(query.by),
            .threshold = threshold_of(query.by, scope.criteria->thresholds),
            .lowest = query.lowest_first,
            .status = request.status,
            .where = request.where,
            .offset = query.offset,
            .total = page.total,
            .without_data = page.without_data,
            .shared = page.shared,
            .links = list_of(page.links, describe)};
}

Result<std::vector<FocusQuery>> focus_queries(const Call& call, const api::GetFocus& request) {
    FocusQuery query{.weights = call.view.criteria()->weights, .lowest_first = request.lowest};
    query.offset = request.page.offset.value_or(query.offset);
    query.limit = request.page.limit.value_or(query.limit);
    if (request.where) {
        query.where = WEFT_TRY(history::parse_conditions(*request.where));
        query.by = query.where.list.front().measure;
    }
    if (request.status) {
        const auto& names = history::port_status_names;
        query.status = static_cast<history::PortStatus>(
            std::ranges::find(names, std::string_view{*request.status}) - names.begin());
    }
    if (request.by) query.by = WEFT_TRY(history::parse_measure(*request.by));
    if (query.lowest_first || query.status || request.where) return std::vector{query};

    const std::vector<Measure> overview{Measure::utilization, Measure::integrity, Measure::congestion};
    std::vector<FocusQuery> queries;
    for (const Measure measure : request.by ? std::vector{query.by} : overview) {
        query.by = measure;
        // A sound link is not among the worst.
        query.skip_zero = measure != Measure::utilization && measure != Measure::packet_rate;
        queries.push_back(query);
    }
    return queries;
}

Result<OffLoop<api::Focus>> get_focus(const Call& call, const api::GetFocus& request) {
    const std::vector<FocusQuery> queries = WEFT_TRY(focus_queries(call, request));
    const ScopeChoice choice{request.within, request.group, request.virtual_fabric, request.whole_port};
    return answer_in_scope<api::Focus>(call, choice, [queries, request](const Scope& scope) {
        const history::PortSet set = scope.ports();
        const auto describe = [&](const FocusQuery& query) {
            return describe_ranking(scope, set, query, request);
        };
        return api::Focus{scope.describe(), list_of(queries, describe)};
    });
}

}  // namespace

Routes focus_routes() {
    return {route<api::GetFocus>(get_focus)};
}

}  // namespace weft::admin
